// Giving one image, or a run of them, an asset and its conditions.

import { el, options } from "../../lib/dom.js";
import { message, plural } from "../../lib/language.js";
import { correct } from "../corrections.js";
import { selectedImages } from "../navigation.js";
import { imageById, state } from "../state.js";
import { typed } from "../wording.js";
import { changesIn, filesOf, numberField, showDialog, temperatureField, textField } from "./dialog.js";

const NAMES = { asset: message("Asset"), bay: message("Bay"), phase: message("Phase") };
const SEVERAL = message("(several)");
const FIGURES = {
  load_a: message("Load, A"),
  rating_a: message("Rating, A"),
  load_pct: message("Or load, % of rating"),
  voltage_kv: message("Voltage, kV"),
  wind_m_s: message("Wind, m/s"),
  humidity_pct: message("Humidity, %"),
};

function suggestions(name) {
  const used = new Set(state.survey.images.map((image) => image[name]).filter(Boolean));
  return el("datalist", { id: `known-${name}` }, options([...used].map((value) => [value, value])));
}

/** What all the images have, for one of `NAMES`. */
function shared(images, name) {
  const values = new Set(images.map((image) => imageById(image)[name]));
  return values.size > 1 ? SEVERAL : [...values][0];
}

export function askContext() {
  const images = selectedImages();
  const now = images.length === 1 ? state.view.inspection.context : {};
  const fields = [
    Object.entries(NAMES).map(([name, title]) =>
      textField(title, name, { list: `known-${name}`, value: shared(images, name), maxlength: 300 }),
    ),
    Object.entries(FIGURES).map(([name, title]) => numberField(title, name, { value: now[name] })),
    temperatureField(message("Ambient"), "ambient_c", { value: typed(now.ambient_c) }),
  ];
  async function submit(form) {
    const { given, cleared } = await changesIn(form);
    if (Object.keys(given).length || cleared.length)
      await correct({ type: "assign_context", context: given, cleared }, images);
  }
  const remark = el(
    "p.muted",
    {},
    message(
      "Empty a name to clear it, or a figure to go back to the sheet’s. Images of one bay are compared with each other.",
    ),
  );
  const content = [
    filesOf(images),
    el("div.fields", { onfocusin: ({ target }) => target.select() }, fields),
    remark,
    Object.keys(NAMES).map(suggestions),
  ];
  const title = plural("Assign {count:,} image", "Assign {count:,} images", images.length);
  return showDialog({ title, content, verb: message("Assign"), submit });
}
