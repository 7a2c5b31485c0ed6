// What the pages share: showing replies, the address, storage and files.
const TYPESETTING = {
  throwOnError: false,
  strict: false,
  fleqn: true,
  // The board marks what is new in a line with MathJax's \class.
  macros: { "\\class": "\\htmlClass{#1}{#2}" },
  trust: ({ command }) => command === "\\htmlClass",
};
const DELIMITERS = [
  { left: "\\(", right: "\\)", display: false },
  { left: "\\[", right: "\\]", display: true },
];

export const $ = (selector, root = document) => root.querySelector(selector);

/** `html` comes from the engine, which has made whatever a person typed inert. */
export function showHtml(element, html) {
  element.innerHTML = html ?? "";
  renderMathInElement(element, { ...TYPESETTING, delimiters: DELIMITERS, ignoredClasses: ["mathjax_ignore", "math"] });
  for (const formula of element.querySelectorAll(".math")) {
    katex.render(formula.textContent, formula, { ...TYPESETTING, displayMode: formula.classList.contains("block") });
  }
}

export function showReply(element, reply) {
  element.dataset.status = reply.error ? "error" : (reply.status ?? "");
  if (reply.error) {
    element.replaceChildren(Object.assign(document.createElement("p"), { className: "error", textContent: reply.error }));
  } else {
    showHtml(element, reply.html);
  }
  announce(reply.error ?? reply.summary ?? "");
}

/** One sentence for a screen reader, in place of the whole of each new verdict. */
export function announce(sentence) {
  $("#announcement").textContent = sentence;
}

export const valuesOf = (form) => Object.fromEntries([...new FormData(form)].filter(([, value]) => typeof value === "string"));

/** Keep a form's text in the fragment of the address, which a browser never sends to the server. */
export function bindToAddress(form, changed) {
  const read = () => {
    const given = new URLSearchParams(location.hash.slice(1));
    if (location.hash && !location.hash.includes("=")) return; // A link within the page.
    for (const name of Object.keys(valuesOf(form))) form.elements[name].value = given.get(name) ?? "";
    changed();
  };
  let timer;
  form.addEventListener("input", () => {
    // Safari refuses more than a few changes of the address a second.
    clearTimeout(timer);
    timer = setTimeout(() => {
      const filled = Object.entries(valuesOf(form)).filter(([, value]) => value);
      history.replaceState(null, "", `#${new URLSearchParams(filled)}`);
    }, 300);
  });
  addEventListener("hashchange", read);
  read();
}

/** Storage that is apart from that of a site under another path. `write` is false where the browser refuses. */
export function storage(name) {
  const key = `linreg-sym ${new URL(".", import.meta.url).pathname} ${name}`;
  return {
    key,
    read() {
      try {
        return localStorage.getItem(key);
      } catch {
        return null;
      }
    },
    write(text) {
      try {
        localStorage.setItem(key, text);
        return true;
      } catch {
        $("#unsaved").hidden = false;
        return false;
      }
    },
  };
}

export function download(name, text) {
  const link = Object.assign(document.createElement("a"), { download: name, href: URL.createObjectURL(new Blob([text])) });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function copyOnClick(button, text) {
  const label = button.textContent;
  button.addEventListener("click", async () => {
    const isCopied = await navigator.clipboard?.writeText(text()).then(() => true, () => false);
    button.textContent = isCopied ? "Copied" : "Could not copy";
    announce(button.textContent);
    setTimeout(() => (button.textContent = label), 1500);
  });
}
