// Modal forms.

import { button, el, fill, options } from "../../lib/dom.js";
import { figure, message } from "../../lib/language.js";
import { namesOf } from "../rows.js";
import { post } from "../server.js";
import { imageById } from "../state.js";
import { degreeSymbol, degreeUnit, someOf, withUnit } from "../wording.js";

export const field = (title, control, isWhole = false) =>
  el(isWhole ? "label.whole" : "label", {}, el("small", {}, title), control);

export const textField = (title, name, attributes = {}) =>
  field(title, el("input", { name, autocomplete: "off", ...attributes }));

/** Its `value` is a number, or text as it would be typed. */
export function numberField(title, name, attributes = {}) {
  const value = Number.isFinite(attributes.value) ? figure(attributes.value) : attributes.value;
  return textField(title, name, { inputmode: "decimal", "data-title": title, ...attributes, value });
}

/** It is typed in the survey's unit, and read as Celsius. */
export const temperatureField = (title, name, attributes = {}) =>
  numberField(withUnit(title, degreeSymbol()), name, { "data-unit": degreeUnit(), ...attributes });

export const choiceField = (title, name, pairs, chosen) => field(title, el("select", { name }, options(pairs, chosen)));

const isChanged = (control) =>
  control.options ? !control.selectedOptions[0].defaultSelected : control.value.trim() !== control.defaultValue;

/** The values of some controls by name. The server reads the numbers, as it reads those of a context sheet. */
async function valuesOf(controls) {
  const given = controls.filter(({ name, value }) => name && value.trim());
  const typed = given
    .filter(({ dataset }) => dataset.title)
    .map(({ name, value, dataset: { title, unit } }) => ({ field: name, title, text: value.trim(), unit }));
  const texts = given.filter(({ dataset }) => !dataset.title).map(({ name, value }) => [name, value.trim()]);
  return { ...Object.fromEntries(texts), ...(typed.length ? await post("numbers", typed) : {}) };
}

export const filledIn = (form) => valuesOf([...form.elements]);

/** Of a form that was shown filled in: the values that are new, and the names of the fields that were emptied. */
export async function changesIn(form) {
  const changed = [...form.elements].filter((control) => control.name && isChanged(control));
  return {
    given: await valuesOf(changed),
    cleared: changed.filter(({ value }) => !value.trim()).map(({ name }) => name),
  };
}

const MOST_NAMED = 12;

/** The files of the images that a form is about. */
export function filesOf(images) {
  const names = images.map((image) => namesOf(imageById(image)).name);
  return el("p.names", {}, someOf(names, MOST_NAMED));
}

/**
 * Resolves when the dialog closes. `submit(form)` closes it unless it throws.
 * `content` may be a function of `attempt`, which runs some work on the form and shows its error or its result.
 * `mayClose(form)` is awaited when the dialog is left in any other way, and keeps it open by throwing.
 */
export function showDialog({
  title,
  content,
  verb = null,
  refusal = message("Cancel"),
  submit = null,
  mayClose = null,
  isWide = false,
}) {
  const outcome = el("p");
  async function attempt(work) {
    outcome.removeAttribute("role");
    fill(outcome, message("Working…"));
    const buttons = [...form.querySelectorAll("button:enabled")];
    for (const each of buttons) each.disabled = true;
    try {
      fill(outcome, await work(form));
    } catch (error) {
      outcome.setAttribute("role", "alert");
      fill(outcome, error.message);
    } finally {
      for (const each of buttons) each.disabled = false;
    }
  }
  function onsubmit(event) {
    event.preventDefault();
    attempt(async () => {
      await submit?.(form);
      if (submit) dialog.close();
    });
  }
  function leave(event) {
    event.preventDefault();
    return attempt(async () => {
      await mayClose?.(form);
      dialog.close();
    });
  }
  const buttons = [button(submit ? refusal : message("Close"), leave), submit && el("button.primary", {}, verb)];
  const body = typeof content === "function" ? content(attempt) : content;
  const form = el("form", { onsubmit }, el("h2", {}, title), body, el("footer", {}, outcome, buttons));
  const dialog = el(isWide ? "dialog.wide" : "dialog", { "aria-label": title, oncancel: leave }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.remove())));
}
