// Recomputing temperatures for another surface.

import { el } from "../../lib/dom.js";
import { correct } from "../corrections.js";
import { selectedImages } from "../navigation.js";
import { table, tableRow } from "../panels/blocks.js";
import { state } from "../state.js";
import { counted, typed } from "../wording.js";
import { filesOf, filledIn, numberField, showDialog, temperatureField } from "./dialog.js";

const COLUMNS = [{ title: "Surface" }, { title: "Published values" }, { title: "Emissivity", numeric: true }];

function materialRow({ name, remark, emissivity }) {
  function onclick({ currentTarget }) {
    const input = currentTarget.closest("form").elements.emissivity;
    input.value = emissivity;
    input.focus();
  }
  return tableRow(COLUMNS, [name, el("span.muted", {}, remark), emissivity.toFixed(2)], { class: "pick", onclick });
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
      numberField("Emissivity", "emissivity", { placeholder: now.emissivity?.toFixed(2) }),
      temperatureField("Reflected", "reflected_c", { placeholder: typed(now.reflected_c) }),
      numberField("Distance, m", "distance_m", { placeholder: now.distance_m?.toFixed(1) }),
    ),
    table(COLUMNS, state.catalogue.materials.map(materialRow)),
    el("small", {}, "Bright aluminium and copper, at about 0.04, cannot be measured."),
  ];
  const submit = async (form) => correct({ type: "set_scene", scene: await filledIn(form), region }, images);
  const title = `Emissivity of ${region ? "a region" : counted(images.length, "image")}`;
  return showDialog({ title, content, verb: "Recompute", submit });
}
