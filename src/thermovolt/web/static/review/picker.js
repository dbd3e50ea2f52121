// Which language the page is in.

import { el, icon, options } from "../lib/dom.js";
import { language, message, setLanguage } from "../lib/language.js";
import { get } from "./server.js";

/** {names, asked_for, of_reports} */
let offer = null;
/** A choice that was made earlier does not outrank `serve --language`. */
const storageKey = () => ["language", offer.asked_for].filter(Boolean).join(" over ");

export const languageNames = () => Object.entries(offer.names);

export const rememberLanguage = () => localStorage.setItem(storageKey(), language.code);

export async function startLanguage() {
  offer = await get("languages");
  const ofBrowser = navigator.languages.map((tag) => tag.split("-")[0]);
  const wishes = [localStorage.getItem(storageKey()), offer.asked_for, offer.of_reports, ...ofBrowser, "en"];
  setLanguage(await get(`languages/${wishes.find((code) => Object.hasOwn(offer.names, code))}`));
}

export const translationNotice = () =>
  language.code !== "en" && message("Translated by a language model, and not checked by a native speaker.");

/** `redraw` is called when the language has changed. */
export function languagePicker(redraw) {
  async function onchange({ target }) {
    try {
      setLanguage(await get(`languages/${target.value}`));
    } finally {
      target.value = language.code;
    }
    rememberLanguage();
    await redraw();
  }
  const list = el("select", { "aria-label": message("Language"), onchange }, options(languageNames(), language.code));
  return el("label.language", { title: translationNotice() || null }, icon("language"), list);
}
