// Short messages. A complaint stays until it is clicked or something else is said.

import { byId, el, fill } from "../lib/dom.js";

const SHOWN_MS = 3500;

export function say(text) {
  const toast = el("p.toast", {}, text);
  fill(byId("toasts"), toast);
  setTimeout(() => toast.remove(), SHOWN_MS);
}

export const hush = () => fill(byId("toasts"));

export function complain(text) {
  fill(byId("toasts"), el("p.toast", { role: "alert", onclick: hush }, text));
}
