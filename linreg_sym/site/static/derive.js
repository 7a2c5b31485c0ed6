import { asker } from "./engine.js";
import { $, bindToAddress, copyOnClick, showReply, valuesOf } from "./page.js";

const form = $("#derive");
const usualHint = form.elements.symbols.placeholder;

const derive = asker("derive", () => valuesOf(form), (reply) => {
  showReply($("#working"), reply);
  form.elements.symbols.placeholder = reply.inferred || usualHint;
  for (const part of ["latex", "code"]) {
    $(`#${part}`).hidden = !reply[part];
    $(`#${part} pre`).textContent = reply[part] ?? "";
  }
});

function run() {
  form.elements.goal.value ||= "minimize";
  if (form.elements.loss.value) $("#working").textContent = "Deriving…";
  derive();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  run();
});
form.elements.loss.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  run();
});
bindToAddress(form, run);
for (const part of ["latex", "code"]) copyOnClick($(`#${part} button`), () => $(`#${part} pre`).textContent);
