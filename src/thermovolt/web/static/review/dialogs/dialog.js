// Modal forms.

import { button, el, fill, options } from "../../lib/dom.js";
import { parseNumber } from "../wording.js";

export const field = (title, control, isWhole = false) =>
  el(isWhole ? "label.whole" : "label", {}, el("small", {}, title), control);

export const textField = (title, name, attributes = {}) =>
  field(title, el("input", { name, autocomplete: "off", ...attributes }));

export const numberField = (title, name, attributes = {}) =>
  textField(title, name, { inputmode: "decimal", "data-title": title, ...attributes });

export const choiceField = (title, name, pairs, chosen) => field(title, el("select", { name }, options(pairs, chosen)));

/** The filled-in fields of a form by name, those made by `numberField` as numbers. */
export function filledIn(form) {
  const entered = ({ value, dataset }) => {
    if (!dataset.title) return value.trim();
    if (!Number.isFinite(parseNumber(value))) throw new Error(`${dataset.title}: “${value}” is not a number`);
    return parseNumber(value);
  };
  const controls = [...form.elements].filter(({ name, value }) => name && value.trim());
  return Object.fromEntries(controls.map((control) => [control.name, entered(control)]));
}

/**
 * Resolves when the dialog closes. `submit(form)` closes it unless it throws.
 * `content` may be a function of `attempt`, which runs some work on the form and shows its error or its result.
 */
export function showDialog({ title, content, verb = null, submit = null, isWide = false }) {
  const message = el("p");
  async function attempt(work) {
    message.removeAttribute("role");
    fill(message, "Working…");
    const buttons = [...form.querySelectorAll("button:enabled")];
    for (const each of buttons) each.disabled = true;
    try {
      fill(message, await work(form));
    } catch (error) {
      message.setAttribute("role", "alert");
      fill(message, error.message);
    } finally {
      for (const each of buttons) each.disabled = false;
    }
  }
  function onsubmit(event) {
    event.preventDefault();
    attempt(async () => {
      await submit(form);
      dialog.close();
    });
  }
  const buttons = [button(submit ? "Cancel" : "Close", () => dialog.close()), submit && el("button.primary", {}, verb)];
  const body = typeof content === "function" ? content(attempt) : content;
  const form = el("form", { onsubmit }, el("h2", {}, title), body, el("footer", {}, message, buttons));
  const dialog = el(isWide ? "dialog.wide" : "dialog", { "aria-label": title }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.remove())));
}
