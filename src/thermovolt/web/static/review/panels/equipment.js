// The outlined equipment, and correcting it.

import { button, el, options } from "../../lib/dom.js";
import { message, plural } from "../../lib/language.js";
import { commandButton } from "../commands.js";
import { change, correct } from "../corrections.js";
import { askEmissivity } from "../dialogs/emissivity.js";
import { selectedImages } from "../navigation.js";
import { equipmentById, state, update } from "../state.js";
import { withinFrame } from "../viewer/frames.js";
import { difference, kindChoices, kindLabel, kindName } from "../wording.js";
import { readingsTable } from "./image.js";

/** The kinds that an unsure outline may be of, each a click away. */
function candidateButtons(candidates, rename) {
  const choice = ({ kind, probability }) =>
    button(`${kindName(kind)} ${Math.round(100 * probability)} %`, () => rename(kind));
  return el("div.group.wrap", { role: "group", "aria-label": message("Likely kinds") }, ...candidates.map(choice));
}

function nameAs(equipment, kind) {
  if (!state.withAlike) return correct({ type: "edit_equipment", equipment, kind });
  const images = selectedImages();
  return change("kinds", { image: state.view.id, equipment, kind, images }, images);
}

function alikeChoice() {
  const others = selectedImages().length - 1;
  const onchange = () => update({ withAlike: !state.withAlike });
  const words = others
    ? plural(
        "Also name its twins, and like outlines in {count:,} other selected image",
        "Also name its twins, and like outlines in {count:,} other selected images",
        others,
      )
    : message("Also name its twins");
  return el("label.group.choice", {}, el("input", { type: "checkbox", checked: state.withAlike, onchange }), words);
}

function editor({ id, kind, kind_sure, candidates, insulation, outline, score, smallest_visible_fault_k }) {
  const kinds = kindChoices(kind);
  if (!kind_sure) kinds.unshift(["", message("{family}, kind unsure", { family: kindLabel({ kind, kind_sure }) })]);
  const rename = (chosen) => chosen && nameAs(id, chosen);
  const remarks = [
    message("Score {score:.2f}.", { score }),
    insulation?.length && message("The green line marks its insulation."),
    smallest_visible_fault_k &&
      message("A fault under {size} could not be seen here.", { size: difference(smallest_visible_fault_k) }),
    message("Drag a corner or an edge to reshape the outline."),
  ];
  return el(
    "section.stack",
    {},
    el(
      "select",
      { "aria-label": message("Kind"), onchange: ({ target }) => rename(target.value) },
      options(kinds, kind_sure ? kind : ""),
    ),
    !kind_sure && candidateButtons(candidates, rename),
    alikeChoice(),
    el(
      "div.group.wrap",
      {},
      button(message("Redraw"), () => update({ tool: "outline" })),
      button(message("Emissivity"), () => askEmissivity(outline.map((point) => withinFrame(state.frame, point)))),
      commandButton("remove"),
    ),
    el("small", {}, remarks.filter(Boolean).join(" ")),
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
          things.length
            ? message("Choose a piece, here or in the image, to correct it.")
            : message("No equipment is outlined."),
        ),
    things.length > 0 && el("div", {}, readingsTable(message("Kind"), things)),
    !error &&
      el(
        "div.group.wrap",
        {},
        button(message("Add an outline"), () => update({ equipmentId: null, tool: "outline" }), {
          disabled: !state.frame.values,
        }),
        button(message("Confirm all"), confirm, {
          title: message("The outlines are right and complete, so they can be exported as labels"),
        }),
      ),
  ];
}
