// Importing a context sheet, and saying what its unknown headings mean.

import { el } from "../../lib/dom.js";
import { message } from "../../lib/language.js";
import { refreshAll } from "../navigation.js";
import { put } from "../server.js";
import { choiceField, filledIn, showDialog } from "./dialog.js";

/** Resolves to the outcome in words. If the sheet cannot be used, it throws. */
export async function importSheet(file) {
  const attempt = (meanings) =>
    put(`context?${new URLSearchParams({ name: file.name, meanings: JSON.stringify(meanings) })}`, { file });
  let outcome = await attempt({});
  const { unknown, meanings, words } = outcome;
  async function submit(form) {
    const chosen = Object.entries(await filledIn(form)).map(([index, meaning]) => [unknown[index], meaning]);
    const retried = await attempt(Object.fromEntries(chosen));
    if (!retried.is_in_use) throw new Error(retried.words);
    outcome = retried;
  }
  if (unknown.length) {
    const choices = [["", message("Ignore it")], ...Object.entries(meanings)];
    const fields = unknown.map((heading, index) => choiceField(heading, String(index), choices));
    const content = [el("p.muted", {}, words), el("div.fields", {}, fields)];
    await showDialog({ title: message("What do these columns hold?"), content, verb: message("Import"), submit });
  }
  if (!outcome.is_in_use) throw new Error(outcome.words);
  await refreshAll();
  return outcome.words;
}
