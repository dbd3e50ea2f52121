// Short messages. A complaint stays until it is clicked or something else is said.

import { byId, el, fill } from "../lib/dom.js";

const [LEAST_MS, MS_PER_LETTER] = [3500, 70];

/** A Chinese character takes about as long to read as three letters. */
const readingLength = (text) => text.replace(/\p{Script=Han}/gu, "...").length;

export function say(text) {
  const toast = el("p.toast", {}, text);
  fill(byId("toasts"), toast);
  setTimeout(() => toast.remove(), Math.max(LEAST_MS, MS_PER_LETTER * readingLength(toast.textContent)));
}

export const hush = () => fill(byId("toasts"));

export function complain(text) {
  fill(byId("toasts"), el("p.toast", { role: "alert", onclick: hush }, text));
}
