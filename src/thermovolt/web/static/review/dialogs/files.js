// The survey's files: what became of each, how one is read, and removing or replacing one.

import { badge, button, el, fill } from "../../lib/dom.js";
import { refreshAll } from "../navigation.js";
import { table, tableRow } from "../panels/blocks.js";
import { get, post, put } from "../server.js";
import { state, watch } from "../state.js";
import { say } from "../toasts.js";
import { chooseFiles, upload } from "../uploads.js";
import { count, label, labelled, listed, typed } from "../wording.js";
import { choiceField, filledIn, numberField, showDialog, temperatureField } from "./dialog.js";

const COLUMNS = [{ title: "File" }, { title: "Outcome" }, { title: "" }];
/** Those that need the reviewer come first. */
const TONES = {
  not_added: "failed",
  failed: "failed",
  passed_over: "minor",
  removed: "neutral",
  known: "neutral",
  imported: "good",
  waiting: "neutral",
  inspected: "good",
  photo: "good",
};
const UNITS = [
  ["", "As the file says"],
  ["C", "Celsius"],
  ["F", "Fahrenheit"],
  ["K", "Kelvin"],
];

export async function askReading({ id, name }) {
  const { reading, why } = (await get("files")).find((file) => file.id === id);
  const palettes = [["", "Recognise it"], ...labelled(Object.keys(state.catalogue.palettes))];
  const content = [
    el("p.names", {}, name),
    why && el("p.muted", {}, why),
    el(
      "div.fields",
      {},
      temperatureField("Bottom of its scale", "low_c", { value: typed(reading.scale_c?.[0]) }),
      temperatureField("Top of its scale", "high_c", { value: typed(reading.scale_c?.[1]) }),
      choiceField("Its palette", "palette", palettes, reading.palette),
      choiceField("Unit of its numbers", "unit", UNITS, reading.unit),
      numberField("Kelvin for each count", "kelvin_per_count", { value: reading.kelvin_per_count }),
    ),
    el("small", {}, "Give only what the file leaves open. The ends of the scale may be typed with a unit, as in 68 F."),
  ];
  async function submit(form) {
    const { low_c, high_c, ...fields } = await filledIn(form);
    if ((low_c === undefined) !== (high_c === undefined)) throw new Error("Give both ends of the scale.");
    await put(`files/${id}/reading`, { json: { ...fields, scale_c: low_c === undefined ? null : [low_c, high_c] } });
    await refreshAll();
    const after = (await get("files")).find((file) => file.id === id);
    if (after.why) throw new Error(after.why);
    say(`Read ${name} again`);
  }
  await showDialog({ title: "Read a file again", content, verb: "Read", submit });
}

export async function removeFile({ id, name }) {
  await post(`files/${id}/removal`);
  await refreshAll();
  say(`Removed ${name}. It can be brought back under Files.`);
}

async function bringBack({ id }) {
  await post(`files/${id}/return`);
  await refreshAll();
}

/** The old file goes only once the new one is in. */
export async function replaceFile(old) {
  const [file] = await chooseFiles({});
  await upload([{ file, name: file.name }], () => post(`files/${old.id}/removal`));
}

function actionsFor(file) {
  if (file.state === "removed") return [["Bring back", bringBack]];
  const unread = ["failed", "passed_over"].includes(file.state) ? [["Scale or unit", askReading]] : [];
  return file.id && file.state !== "photo" ? [...unread, ["Remove", removeFile]] : [];
}

export async function showFiles() {
  const [totals, list] = [el("p.muted"), el("div.tables")];
  let attempt;
  function row(file) {
    const act = ([text, work]) => button(text, () => attempt(() => work(file)), { class: "quiet" });
    const outcome = [badge(label(file.state), TONES[file.state]), file.why && el("small", {}, file.why)];
    return tableRow(COLUMNS, [file.name, outcome, el("div.group", {}, actionsFor(file).map(act))]);
  }
  async function load() {
    const all = [...state.receipt, ...(await get("files"))];
    const groups = Object.keys(TONES)
      .map((each) => all.filter((file) => file.state === each))
      .filter(({ length }) => length);
    const total = (files) => `${count(files.length)} ${label(files[0].state).toLowerCase()}`;
    fill(totals, listed(...groups.map(total)) || "No file has been added yet.");
    fill(list, all.length > 0 && table(COLUMNS, groups.flat().map(row)));
  }
  await load();
  function content(given) {
    attempt = given;
    return [totals, list];
  }
  const stop = watch(["survey"], load);
  await showDialog({ title: "Files", content, isWide: true }).finally(stop);
}
