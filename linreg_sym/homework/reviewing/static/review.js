// The server renders every page. This file gives its links and buttons their keys (data-keys), and changes pages in
// place, so that keys pressed while a decision is being saved wait for the next answer instead of getting lost.
"use strict";

const waiting = [];
const one = (selector) => document.querySelector(selector);
const isBusy = () => document.body.hasAttribute("aria-busy");
const isField = (element) => element.matches("input:not([type=checkbox])");

async function load(address, options) {
  document.body.setAttribute("aria-busy", "true");
  const scrolled = one(".groups")?.scrollTop;
  try {
    const response = await fetch(address, options);
    document.body = new DOMParser().parseFromString(await response.text(), "text/html").body;
    if (response.ok) history.pushState(null, "", response.url);
    else waiting.length = 0;
    one(".groups")?.scrollTo(0, scrolled);
    reveal();
  } catch {
    waiting.length = 0;
    document.body.removeAttribute("aria-busy");
    (one("#status") ?? document.body).textContent = "linreg-sym review does not answer. Start it again, and open its new address.";
  }
  while (waiting.length && !isBusy()) replay(waiting.shift());
}

function reveal() {
  // A long answer pushes the prompt out of sight, and not its own end.
  const [reading, answer] = [one(".reading"), one("#answer")];
  reading?.scrollTo(0, answer.offsetTop - reading.offsetTop - 16);
  reading?.focus({ preventScroll: true });
  for (const [pane, selector] of [[".groups", "[aria-current]"], [".files", "mark"]]) {
    const [box, inner] = [one(pane), one(`${pane} ${selector}`)];
    if (!inner) continue;
    const top = inner.getBoundingClientRect().top - box.getBoundingClientRect().top;
    if (top < 0 || top > box.clientHeight - 60) box.scrollTop += top - box.clientHeight / 3;
  }
}

// Whether the key was a command.
function press(key) {
  const focused = document.activeElement;
  const points = one("[name=points]");
  if (isField(focused)) {
    if (key === "Escape") focused.blur();
    else if (key === "Enter" && focused.form) (one(`#${focused.dataset.submit}`) ?? one("[value=save]")).click();
    else if (key === "Enter") one("tbody tr:not([hidden]) a")?.focus();
    else if (focused !== points || !/^[a-z]$/i.test(key)) return false;
    else return command(key);
    return true;
  }
  if (key === "Enter" && focused.matches("a, button, summary")) return false;
  if (points && /^[0-9.,]$/.test(key)) {
    points.value = "";
    points.focus();
    return false;
  }
  return command(key);
}

function command(key) {
  const tab = one(".top [aria-current]");
  const target = { n: tab?.nextElementSibling, p: tab?.previousElementSibling }[key] ?? one(`[data-keys~="${CSS.escape(key)}"]`);
  if (target && isField(target)) {
    target.focus();
    target.select();
  } else target?.click();
  return Boolean(target);
}

function replay(key) {
  if (press(key)) return;
  const field = document.activeElement;
  if (!isField(field)) return key === "Enter" && field.click();
  if (key === "Backspace") field.value = field.value.slice(0, -1);
  else if (key.length === 1) field.setRangeText(key, field.selectionStart, field.selectionEnd, "end");
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

document.addEventListener("keydown", (event) => {
  const isShortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if (isShortcut || event.isComposing) return;
  // A key that is held down must not settle one group after another.
  if (event.repeat && !isField(event.target) && !/^([jkhl]|Arrow.*|Page.*|Tab)$/.test(event.key)) return event.preventDefault();
  if (isBusy()) {
    if (!event.repeat) waiting.push(event.key);
    event.preventDefault();
  } else if (press(event.key)) event.preventDefault();
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a:not([target], [download])");
  const button = event.target.closest("[data-points]");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    if (!isBusy()) load(link.href);
  } else if (button) {
    button.form.points.value = button.dataset.points;
    button.form.comment.value = button.dataset.comment ?? button.form.comment.value;
    one("[value=save]").click();
  }
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const body = new URLSearchParams(new FormData(event.target, event.submitter));
  if (!isBusy()) load(event.target.getAttribute("action"), { method: "POST", body });
});

document.addEventListener("input", (event) => {
  if (event.target.id !== "find") return;
  const wanted = event.target.value.toLowerCase();
  for (const row of document.querySelectorAll("[data-name]")) row.hidden = !row.dataset.name.toLowerCase().includes(wanted);
});

addEventListener("popstate", () => location.reload());
reveal();
