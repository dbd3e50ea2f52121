// The survey's settings and context sheet, and what it lacks.

import { button, el, fill, options } from "../../lib/dom.js";
import { message } from "../../lib/language.js";
import { refreshAll } from "../navigation.js";
import { drawBlocks, section } from "../panels/blocks.js";
import { get, put } from "../server.js";
import { say } from "../toasts.js";
import { chooseFiles } from "../uploads.js";
import { typed } from "../wording.js";
import { changesIn, choiceField, numberField, showDialog, temperatureField, textField } from "./dialog.js";
import { importSheet } from "./sheet.js";

/** A folder by its name, if it lies beside the survey's, or else by its path. */
const folderField = (title, name, value, known) => [
  textField(title, name, { value, list: `known-${name}`, placeholder: message("Its folder") }),
  el("datalist", { id: `known-${name}` }, options(known.map((folder) => [folder, folder]))),
];

function settingsFields({ in_force, standards, conditions, surveys, sites }) {
  const shipped = Object.entries(standards);
  const [chosen] = shipped.find(([, title]) => title === in_force.standard) ?? [""];
  return el(
    "div.fields",
    {},
    temperatureField(message("Ambient"), "ambient_c", { value: typed(conditions.ambient_c) }),
    numberField(message("Load, % of rating"), "load_pct", { value: conditions.load_pct }),
    numberField(message("Wind, m/s"), "wind_m_s", { value: conditions.wind_m_s }),
    choiceField(message("Standard"), "standard", chosen ? shipped : [["", in_force.standard], ...shipped], chosen),
    folderField(message("Earlier survey"), "previous", in_force.previous, surveys),
    folderField(message("Site (a new name starts one)"), "site", in_force.site, sites),
  );
}

async function apply(form) {
  const { given, cleared } = await changesIn(form);
  if (!Object.keys(given).length && !cleared.length) return;
  if ("load_a" in given)
    throw new Error(message("Give this load in % of the rating. Amperes go in a context sheet, or under Assign."));
  const outcome = await put("settings", { json: { ...given, cleared } });
  await refreshAll();
  say(outcome);
}

export async function showOverview() {
  const [sheet, tables] = [el("small"), el("div.tables")];
  async function load() {
    const [settings, blocks] = await Promise.all([get("settings"), get("overview")]);
    const { context } = settings.in_force;
    fill(
      sheet,
      context
        ? message("{name} is in use. Another replaces it; your own assignments stay.", { name: context })
        : message("Assets, loads and weather, as CSV or XLSX."),
    );
    fill(tables, drawBlocks(blocks, { isNarrow: false }));
    return settings;
  }
  const settings = await load();
  function content(attempt) {
    async function choose() {
      const [file] = await chooseFiles({ accept: ".csv, .tsv, .txt, .xlsx" });
      await attempt(() => importSheet(file).finally(load));
    }
    const template = () => el("a", { href: "/review/context-template.xlsx", download: "context.xlsx" }).click();
    return [
      section(message("For every image that has no figure of its own"), settingsFields(settings)),
      section(
        message("Context sheet"),
        el(
          "div.group.wrap",
          {},
          button(message("Download a template"), template),
          button(message("Import a sheet"), choose),
          sheet,
        ),
      ),
      tables,
    ];
  }
  await showDialog({ title: message("Survey"), content, verb: message("Apply"), submit: apply, isWide: true });
}
