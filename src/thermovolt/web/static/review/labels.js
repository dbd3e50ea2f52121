// The words of review.html, which holds none itself.

import { byId, fill } from "../lib/dom.js";
import { message } from "../lib/language.js";
import { translationNotice } from "./picker.js";
import { whenWorded } from "./state.js";

const ATTRIBUTES = {
  queue: { "aria-label": message("Findings and images") },
  search: {
    "aria-label": message("Search"),
    placeholder: message("Search"),
    title: message("File, asset, bay or note (/)"),
  },
  filter: { "aria-label": message("Show") },
  list: { "aria-label": message("Findings or images") },
  blend: { "aria-label": message("Share of the photo") },
  canvas: { "aria-label": message("Thermogram") },
  high: { "aria-label": message("Top of the scale") },
  bar: { title: message("Drag to move the level; turn the wheel to change the span") },
  low: { "aria-label": message("Bottom of the scale") },
  profile: { "aria-label": message("Temperature profile") },
  palette: { "aria-label": message("Palette"), title: message("Palette (C)") },
  note: { "aria-label": message("Note"), placeholder: message("Note for the report (N)") },
  grid: { "aria-label": message("Images without findings") },
};

function label() {
  for (const [id, attributes] of Object.entries(ATTRIBUTES)) {
    for (const [name, words] of Object.entries(attributes)) byId(id).setAttribute(name, words);
  }
  fill(byId("drop-cover"), message("Drop to inspect"));
  fill(byId("translated"), translationNotice());
}

export const mountLabels = () => whenWorded(label);
