import { ask } from "./engine.js";
import { $, announce, download, showHtml, storage } from "./page.js";

const form = $("#practice");
const { name } = form.dataset;
const box = form.elements.draft;
const [keptState, keptDraft] = [storage(`practice ${name}`), storage(`draft ${name}`)];
const shown = {};
let stateText = keptState.read();
let queue = Promise.resolve();
let isPreviewDue = false;

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text; // The engine says what is wrong with it.
  }
}

function tell(sentence) {
  Object.assign($("#notice"), { textContent: sentence, hidden: !sentence });
}

function setAside() {
  if (stateText) storage(`practice ${name}, set aside ${new Date().toISOString()}`).write(stateText);
}

function show(reply, draft) {
  stateText = JSON.stringify(reply.state);
  keptState.write(stateText);
  if (box.value === draft) keptDraft.write((box.value = reply.draft)); // Otherwise the student has typed on.
  for (const [part, html] of Object.entries(reply.view)) {
    if (shown[part] !== html) showHtml($(`[data-part=${part}]`), (shown[part] = html));
  }
  if (reply.summary) {
    announce(reply.summary);
    $("[data-part=feedback]").scrollIntoView({ block: "nearest" });
  }
}

async function exchange(action, draft = box.value) {
  const reply = await ask("practise", { name, state: parsed(stateText), draft, action });
  if (reply.unusable) {
    setAside();
    tell(`${reply.unusable} That progress was set aside in this browser, and you start afresh.`);
    stateText = null;
    return exchange(action, draft);
  }
  if (reply.error) return tell(reply.error);
  if (action) tell("");
  show(reply, draft);
}

const inTurn = (job) => (queue = queue.then(job));

function submit(event) {
  event.preventDefault();
  const draft = box.value;
  inTurn(() => exchange("submit", draft));
}

box.value = keptDraft.read() ?? "";
inTurn(() => exchange(""));
form.addEventListener("submit", submit);
box.addEventListener("keydown", (event) => event.key === "Enter" && !event.shiftKey && !event.isComposing && submit(event));
box.addEventListener("input", () => {
  keptDraft.write(box.value);
  if (isPreviewDue) return;
  isPreviewDue = true;
  inTurn(() => {
    isPreviewDue = false;
    return exchange("");
  });
});
for (const button of form.querySelectorAll("[data-action]")) {
  button.addEventListener("click", () => inTurn(() => exchange(button.dataset.action)));
}
// Another tab on the same derivation has moved on.
addEventListener("storage", ({ key, newValue }) => key === keptState.key && (stateText = newValue));
addEventListener("focus", () => inTurn(() => exchange("")));

$("#export").addEventListener("click", () => inTurn(() => download(`${name}-progress.json`, stateText ?? "null")));
$("#import").addEventListener("change", async ({ target }) => {
  const state = parsed(await target.files[0].text());
  target.value = "";
  inTurn(async () => {
    const reply = await ask("practise", { name, state, draft: state?.draft ?? "" });
    tell(reply.unusable ?? reply.error ?? "");
    if (!reply.view) return;
    setAside();
    show(reply, box.value);
  });
});
