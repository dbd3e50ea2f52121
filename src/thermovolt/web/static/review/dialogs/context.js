// Giving one image, or a run of them, an asset and its conditions.

import { el, options } from "../../lib/dom.js";
import { correct } from "../corrections.js";
import { selectedImages } from "../navigation.js";
import { state } from "../state.js";
import { counted, degreeSymbol, label, toCelsius, typed } from "../wording.js";
import { filledIn, numberField, showDialog, textField } from "./dialog.js";

const NAMES = ["asset", "bay", "phase"];
const FIGURES = {
  load_a: "Load, A",
  rating_a: "Rating, A",
  load_pct: "Or load, % of rating",
  voltage_kv: "Voltage, kV",
  wind_m_s: "Wind, m/s",
  humidity_pct: "Humidity, %",
};

function suggestions(name) {
  const used = new Set(state.survey.images.map((image) => image[name]).filter(Boolean));
  return el("datalist", { id: `known-${name}` }, options([...used].map((value) => [value, value])));
}

export function askContext() {
  const images = selectedImages();
  const now = images.length === 1 && images[0] === state.view.id ? state.view.inspection.context : {};
  const fields = [
    NAMES.map((name) =>
      textField(label(name), name, { list: `known-${name}`, placeholder: now[name], maxlength: 300 }),
    ),
    Object.entries(FIGURES).map(([name, title]) => numberField(title, name, { placeholder: now[name] })),
    numberField(`Ambient, ${degreeSymbol()}`, "ambient_c", { placeholder: typed(now.ambient_c) }),
  ];
  function submit(form) {
    const context = filledIn(form);
    if ("ambient_c" in context) context.ambient_c = toCelsius(context.ambient_c);
    return correct({ type: "assign_context", context }, images);
  }
  const remark = el("p.muted", {}, "Empty fields stay as they are. Images of one bay are compared with each other.");
  const content = [remark, el("div.fields", {}, fields), NAMES.map(suggestions)];
  return showDialog({ title: `Assign ${counted(images.length, "image")}`, content, verb: "Assign", submit });
}
