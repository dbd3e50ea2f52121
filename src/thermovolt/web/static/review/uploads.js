// Adding camera files, by dropping or choosing them.

import { byId, el } from "../lib/dom.js";
import { refreshSurvey } from "./navigation.js";
import { post, put } from "./server.js";
import { state, update } from "./state.js";
import { complain, say } from "./toasts.js";
import { counted, listed } from "./wording.js";

const MOST_FAILURES_NAMED = 5;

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

async function upload(given) {
  if (state.upload) throw new Error("Files are still being copied; add these when that is done.");
  const shown = given.filter((each) => !isHidden(each));
  const files = shown.filter(isSupported);
  if (!files.length) throw new Error(`None of these files ends in ${state.catalogue.suffixes.toSorted().join(" ")}`);
  const drop = await post("drops");
  const failures = [];
  let known;
  for (const [done, { file, name }] of files.entries()) {
    update({ upload: { done, total: files.length } });
    try {
      await put(`uploads?${new URLSearchParams({ drop, name })}`, { file });
    } catch (error) {
      failures.push(`${name}: ${error.message}`);
    }
  }
  try {
    known = await post(`drops/${drop}/inspection`);
    await refreshSurvey();
  } finally {
    update({ upload: null });
  }
  const [added, unsupported] = [files.length - known - failures.length, shown.length - files.length];
  const summary = listed(
    `Added ${counted(added, "file")}`,
    known && `${known} already in the survey`,
    unsupported && `${unsupported} of other kinds left out`,
    failures.length && `${failures.length} not copied`,
  );
  (failures.length ? complain : say)([summary, ...failures.slice(0, MOST_FAILURES_NAMED)].join("\n"));
}

export function mountDropping() {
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
