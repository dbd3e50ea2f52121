// The survey's files: what became of each, how one is read, and removing or replacing one.

import { badge, button, el, fill } from "../../lib/dom.js";
import { count, message } from "../../lib/language.js";
import { refreshAll, refreshSurvey, visit } from "../navigation.js";
import { table, tableRow } from "../panels/blocks.js";
import { get, post, put } from "../server.js";
import { state, watch } from "../state.js";
import { say } from "../toasts.js";
import { chooseFiles, upload } from "../uploads.js";
import { listed, paletteChoices, typed } from "../wording.js";
import { choiceField, filledIn, numberField, showDialog, temperatureField } from "./dialog.js";

const COLUMNS = [{ title: message("File") }, { title: message("Outcome") }, { title: "" }];
/** Those that need the reviewer come first. */
const OUTCOMES = {
  not_added: { tone: "failed", name: message("Not added") },
  failed: { tone: "failed", name: message("Failed") },
  passed_over: { tone: "minor", name: message("Passed over") },
  removed: { tone: "neutral", name: message("Removed") },
  known: { tone: "neutral", name: message("Already here") },
  imported: { tone: "good", name: message("Imported") },
  waiting: { tone: "neutral", name: message("Waiting") },
  inspected: { tone: "good", name: message("Inspected") },
  photo: { tone: "good", name: message("Photo") },
};
/** A table of thousands is slow to draw, and is drawn again as each file is inspected. */
const FIRST_ROWS = 200;
const UNITS = [
  ["", message("As the file says")],
  ["C", message("Celsius")],
  ["F", message("Fahrenheit")],
  ["K", message("Kelvin")],
];

export async function askReading({ id, name }) {
  const { reading, why } = (await get("files")).find((file) => file.id === id);
  const palettes = [["", message("Recognise it")], ...paletteChoices()];
  const content = [
    el("p.names", {}, name),
    why && el("p.muted", {}, why),
    el(
      "div.fields",
      {},
      temperatureField(message("Bottom of its scale"), "low_c", { value: typed(reading.scale_c?.[0]) }),
      temperatureField(message("Top of its scale"), "high_c", { value: typed(reading.scale_c?.[1]) }),
      choiceField(message("Its palette"), "palette", palettes, reading.palette),
      choiceField(message("Unit of its numbers"), "unit", UNITS, reading.unit),
      numberField(message("Kelvin for each count"), "kelvin_per_count", { value: reading.kelvin_per_count }),
    ),
    el(
      "small",
      {},
      message("Give only what the file leaves open. The ends of the scale may be typed with a unit, as in 68 F."),
    ),
  ];
  async function submit(form) {
    const { low_c, high_c, ...fields } = await filledIn(form);
    if ((low_c === undefined) !== (high_c === undefined)) throw new Error(message("Give both ends of the scale."));
    await put(`files/${id}/reading`, { json: { ...fields, scale_c: low_c === undefined ? null : [low_c, high_c] } });
    await refreshAll();
    const after = (await get("files")).find((file) => file.id === id);
    if (after.why) throw new Error(after.why);
    say(message("Read {name} again", { name }));
  }
  await showDialog({ title: message("Read a file again"), content, verb: message("Read it"), submit });
}

export async function removeFile({ id, name }) {
  await post(`files/${id}/removal`);
  await refreshAll();
  say(message("Removed {name}. It can be brought back under Files.", { name }));
}

async function bringBack({ id }) {
  await post(`files/${id}/return`);
  await refreshAll();
}

/** The old file goes only once the new one is read, and not unasked if it holds work that the new one cannot take. */
export async function replaceFile(old) {
  const [file] = await chooseFiles({});
  const drop = await upload([{ file, name: file.name }]);
  if (!drop) return;
  const { name, image, left } = await post(`files/${old.id}/replacement`, { drop });
  const names = { old: old.name, new: name };
  async function removeOld() {
    await post(`files/${old.id}/removal`);
    await refreshSurvey();
    await visit(image);
    say(message("{new} has replaced {old}, which can be brought back under Files.", names));
  }
  if (!left.length) return removeOld();
  const content = [
    el("p.names", {}, message("{new} has taken over the corrections that apply to it. These do not:", names)),
    el(
      "ul.names",
      {},
      left.map((words) => el("li", {}, words)),
    ),
    el(
      "p.muted",
      {},
      message("They leave the reports with {old}, and return if it is brought back under Files.", names),
    ),
  ];
  const [title, verb, refusal] = [message("Replace file"), message("Remove the old file"), message("Keep both")];
  await showDialog({ title, content, verb, refusal, submit: removeOld });
}

function actionsFor(file) {
  if (file.state === "removed") return [[message("Bring back"), bringBack]];
  const unread = ["failed", "passed_over"].includes(file.state) ? [[message("Scale or unit"), askReading]] : [];
  return file.id && file.state !== "photo" ? [...unread, [message("Remove"), removeFile]] : [];
}

export async function showFiles() {
  const [totals, list] = [el("p.muted"), el("div.tables")];
  let [attempt, mostRows] = [null, FIRST_ROWS];
  function row(file) {
    const act = ([text, work]) => button(text, () => attempt(() => work(file)), { class: "quiet" });
    const { name, tone } = OUTCOMES[file.state];
    const outcome = [badge(name, tone), file.why && el("small", {}, file.why)];
    return tableRow(COLUMNS, [file.name, outcome, el("div.group", {}, actionsFor(file).map(act))]);
  }
  async function load() {
    const all = [...state.receipt, ...(await get("files"))];
    const groups = Object.keys(OUTCOMES)
      .map((each) => all.filter((file) => file.state === each))
      .filter(({ length }) => length);
    const total = (files) => `${OUTCOMES[files[0].state].name} (${count(files.length)})`;
    fill(totals, listed(...groups.map(total)) || message("No file has been added yet."));
    fill(
      list,
      all.length > 0 && table(COLUMNS, groups.flat().slice(0, mostRows).map(row)),
      all.length > mostRows && button(message("Show all {total:,}", { total: all.length }), showAll),
    );
  }
  function showAll() {
    mostRows = Infinity;
    return attempt(load);
  }
  await load();
  function content(given) {
    attempt = given;
    return [totals, list];
  }
  const stop = watch(["survey"], load);
  await showDialog({ title: message("Files"), content, isWide: true }).finally(stop);
}
