// Adding camera files, by dropping or choosing them.

import { byId, el } from "../lib/dom.js";
import { message, plural } from "../lib/language.js";
import { showFiles } from "./dialogs/files.js";
import { importSheet } from "./dialogs/sheet.js";
import { refreshSurvey } from "./navigation.js";
import { get, post, put } from "./server.js";
import { state, update, watch } from "./state.js";
import { complain, say } from "./toasts.js";
import { listed, someOf } from "./wording.js";

const MOST_NAMED = 5;

/** Resolves to the files that the user picks. */
export function chooseFiles(attributes) {
  return new Promise((resolve) => {
    const input = el("input", { type: "file", ...attributes, onchange: () => resolve([...input.files]) });
    input.click();
  });
}

/** @param {object} attributes */
export async function addChosen(attributes = { multiple: true }) {
  const files = await chooseFiles(attributes);
  await upload(files.map((file) => ({ file, name: file.webkitRelativePath || file.name })));
}

async function* filesUnder(entry) {
  if (entry.isFile) {
    yield { file: await new Promise((...ends) => entry.file(...ends)), name: entry.fullPath.slice(1) };
    return;
  }
  const reader = entry.createReader();
  // A folder is listed a hundred entries at a time.
  const nextBatch = () => new Promise((...ends) => reader.readEntries(...ends));
  for (let batch = await nextBatch(); batch.length; batch = await nextBatch()) {
    for (const child of batch) yield* filesUnder(child);
  }
}

async function addDropped(transfer) {
  // The browser empties a transfer at the first pause.
  const items = [...transfer.items].map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  const found = [];
  for (const [entry, file] of items) {
    if (entry) for await (const each of filesUnder(entry)) found.push(each);
    else if (file) found.push({ file, name: file.name });
  }
  await upload(found);
}

const isHidden = ({ name }) => /(^|\/)(\.|__MACOSX\/)/.test(name);
const isSupported = ({ name }) => state.catalogue.suffixes.some((suffix) => name.toLowerCase().endsWith(suffix));

/** Resolves to the files that reached the server, by their names there. `note` is told of the others. */
async function copy(files, drop, note) {
  const copied = new Map();
  for (const [done, { file, name }] of files.entries()) {
    update({ upload: { done, total: files.length } });
    try {
      if (!isSupported({ name })) throw new Error(message("This kind of file holds no thermogram that can be read."));
      copied.set(await put(`uploads?${new URLSearchParams({ drop, name })}`, { file }), file);
    } catch (error) {
      note(name, "not_added", error.message);
    }
  }
  return copied;
}

/** `given` are {file, name}. Resolves to the number of their drop if one of them is new to the survey. */
export async function upload(given) {
  if (state.upload) throw new Error(message("Files are still being copied; add these when that is done."));
  const receipt = [];
  const note = (name, outcome, why) => receipt.push({ name, state: outcome, why });
  const files = given.filter((each) => !isHidden(each));
  const drop = await post("drops");
  try {
    const copied = await copy(files, drop, note);
    const { known, photos, sheets } = await post(`drops/${drop}/sorting`);
    for (const [name, held] of Object.entries(known))
      note(name, "known", message("The survey already holds it, as {name}.", { name: held }));
    for (const name of photos) note(name, "photo", message("It is shown with its thermogram."));
    for (const name of sheets) {
      try {
        if (receipt.some(({ state }) => state === "imported"))
          throw new Error(message("A survey has one context sheet."));
        note(name, "imported", await importSheet(copied.get(name)));
      } catch (error) {
        note(name, "not_added", error.message);
      }
    }
    if (files.length > receipt.length || photos.length || Object.keys(known).length) await post("inspection");
    await refreshSurvey();
  } finally {
    update({ upload: null, receipt });
  }
  const imported = receipt.find(({ state }) => state === "imported");
  const added = files.length - receipt.length;
  say(listed((added || !imported) && plural("Added {count:,} file", "Added {count:,} files", added), imported?.why));
  if (receipt.some(({ state }) => ["known", "not_added"].includes(state))) await showFiles();
  return added ? drop : null;
}

/** Once the added files are inspected, name those that gave no image. */
function watchForUnread() {
  let told = null;
  const unread = async () => (await get("files")).filter(({ why }) => why).map(({ name }) => name);
  watch(["upload"], () => {
    if (state.upload && !told) told = unread();
  });
  watch(["survey", "upload"], async () => {
    if (!told || state.upload || state.survey.intake.running) return;
    const earlier = told;
    told = null;
    const [before, now] = await Promise.all([earlier, unread()]);
    const names = now.filter((name) => !before.includes(name));
    if (names.length)
      complain(message("Not inspected: {names}. Files says why.", { names: someOf(names, MOST_NAMED) }));
  });
}

export function mountDropping() {
  watchForUnread();
  const cover = byId("drop-cover");
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    cover.hidden = false;
  });
  addEventListener("dragleave", (event) => (cover.hidden ||= !event.relatedTarget));
  addEventListener("drop", async (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    cover.hidden = true;
    await addDropped(event.dataTransfer);
  });
  addEventListener("beforeunload", (event) => state.upload && event.preventDefault());
}
