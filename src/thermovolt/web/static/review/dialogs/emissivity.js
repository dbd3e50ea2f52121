// Recomputing temperatures for another surface.

import { el } from "../../lib/dom.js";
import { figure, message, plural } from "../../lib/language.js";
import { correct } from "../corrections.js";
import { selectedImages } from "../navigation.js";
import { table, tableRow } from "../panels/blocks.js";
import { state } from "../state.js";
import { typed } from "../wording.js";
import { filesOf, filledIn, numberField, showDialog, temperatureField } from "./dialog.js";

const COLUMNS = [
  { title: message("Surface") },
  { title: message("Published values") },
  { title: message("Emissivity"), numeric: true },
];

function materialRow({ name, remark, emissivity }) {
  function onclick({ currentTarget }) {
    const input = currentTarget.closest("form").elements.emissivity;
    input.value = figure(emissivity);
    input.focus();
  }
  return tableRow(COLUMNS, [name, el("span.muted", {}, remark), figure(emissivity, 2)], { class: "pick", onclick });
}

/** For a `region` of the image in view, or else for the selected images. */
export function askEmissivity(region = null) {
  const images = region ? [state.view.id] : selectedImages();
  const now = (images.length === 1 && images[0] === state.view.id && state.view.inspection.capture?.scene) || {};
  const content = [
    filesOf(images),
    el(
      "div.fields",
      {},
      numberField(message("Emissivity"), "emissivity", { placeholder: now.emissivity && figure(now.emissivity, 2) }),
      temperatureField(message("Reflected"), "reflected_c", { placeholder: typed(now.reflected_c) }),
      numberField(message("Distance, m"), "distance_m", { placeholder: now.distance_m && figure(now.distance_m, 1) }),
    ),
    table(COLUMNS, state.catalogue.materials.map(materialRow)),
    el("small", {}, message("Bright aluminium and copper, at about 0.04, cannot be measured.")),
  ];
  const submit = async (form) => correct({ type: "set_scene", scene: await filledIn(form), region }, images);
  const title = region
    ? message("Emissivity of a region")
    : plural("Emissivity of {count:,} image", "Emissivity of {count:,} images", images.length);
  return showDialog({ title, content, verb: message("Recompute"), submit });
}
