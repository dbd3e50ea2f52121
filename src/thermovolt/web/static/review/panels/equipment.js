// The outlined equipment, and correcting it.

import { button, el, options } from "../../lib/dom.js";
import { commandButton } from "../commands.js";
import { change, correct } from "../corrections.js";
import { askEmissivity } from "../dialogs/emissivity.js";
import { selectedImages } from "../navigation.js";
import { equipmentById, state, update } from "../state.js";
import { withinFrame } from "../viewer/frames.js";
import { counted, difference, kindLabel, label, labelled } from "../wording.js";
import { readingsTable } from "./image.js";

/** The kinds that an unsure outline may be of, each a click away. */
function candidateButtons(candidates, rename) {
  const choice = ({ kind, probability }) =>
    button(`${label(kind)} ${Math.round(100 * probability)} %`, () => rename(kind));
  return el("div.group.wrap", { role: "group", "aria-label": "Likely kinds" }, ...candidates.map(choice));
}

function nameAs(equipment, kind) {
  if (!state.withAlike) return correct({ type: "edit_equipment", equipment, kind });
  const images = selectedImages();
  return change("kinds", { image: state.view.id, equipment, kind, images }, images);
}

function alikeChoice() {
  const others = selectedImages().length - 1;
  const onchange = () => update({ withAlike: !state.withAlike });
  const where = others ? `, and like outlines in ${counted(others, "other selected image")}` : "";
  return el(
    "label.group.choice",
    {},
    el("input", { type: "checkbox", checked: state.withAlike, onchange }),
    `Also name its twins${where}`,
  );
}

function editor({ id, kind, kind_sure, candidates, insulation, outline, score, smallest_visible_fault_k }) {
  const kinds = labelled([...new Set([...state.catalogue.kinds, kind])]);
  if (!kind_sure) kinds.unshift(["", `${kindLabel({ kind, kind_sure })}, kind unsure`]);
  const rename = (chosen) => chosen && nameAs(id, chosen);
  const sheds = insulation?.length ? " The green line marks its insulation." : "";
  const limit = smallest_visible_fault_k
    ? ` A fault under ${difference(smallest_visible_fault_k)} could not be seen here.`
    : "";
  return el(
    "section.stack",
    {},
    el(
      "select",
      { "aria-label": "Kind", onchange: ({ target }) => rename(target.value) },
      options(kinds, kind_sure ? kind : ""),
    ),
    !kind_sure && candidateButtons(candidates, rename),
    alikeChoice(),
    el(
      "div.group.wrap",
      {},
      button("Redraw", () => update({ tool: "outline" })),
      button("Emissivity", () => askEmissivity(outline.map((point) => withinFrame(state.frame, point)))),
      commandButton("remove"),
    ),
    el("small", {}, `Score ${score.toFixed(2)}.${sheds}${limit} Drag a corner or an edge to reshape the outline.`),
  );
}

export function equipmentPanel() {
  const { equipment, error } = state.view.inspection;
  const chosen = equipmentById(state.equipmentId);
  const things = equipment.map((item) => ({
    ...item,
    name: [el("span.muted", {}, `${item.id} `), item.name ?? kindLabel(item)],
    isPicked: item === chosen,
    pick: () => update({ equipmentId: item.id, markIndex: null }),
  }));
  const confirm = () => correct({ type: "confirm_outlines" });
  return [
    chosen
      ? editor(chosen)
      : el(
          "p.muted",
          {},
          things.length ? "Choose a piece, here or in the image, to correct it." : "No equipment is outlined.",
        ),
    things.length > 0 && el("div", {}, readingsTable("Kind", things)),
    !error &&
      el(
        "div.group.wrap",
        {},
        button("Add an outline", () => update({ equipmentId: null, tool: "outline" }), {
          disabled: !state.frame.values,
        }),
        button("Confirm all", confirm, {
          title: "The outlines are right and complete, so they can be exported as labels",
        }),
      ),
  ];
}
