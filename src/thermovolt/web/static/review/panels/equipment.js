// The outlined equipment, and correcting it.

import { button, el, options } from "../../lib/dom.js";
import { commandButton } from "../commands.js";
import { correct } from "../corrections.js";
import { askEmissivity } from "../dialogs/emissivity.js";
import { equipmentById, state, update } from "../state.js";
import { withinFrame } from "../viewer/frames.js";
import { difference, label, labelled } from "../wording.js";
import { readingsTable } from "./image.js";

function editor({ id, kind, outline, score, smallest_visible_fault_k }) {
  const kinds = labelled([...new Set([...state.catalogue.kinds, kind])]);
  const rename = ({ target }) => correct({ type: "edit_equipment", equipment: id, kind: target.value });
  const limit = smallest_visible_fault_k
    ? ` A fault under ${difference(smallest_visible_fault_k)} could not be seen here.`
    : "";
  return el(
    "section.stack",
    {},
    el("select", { "aria-label": "Kind", onchange: rename }, options(kinds, kind)),
    el(
      "div.group.wrap",
      {},
      button("Redraw", () => update({ tool: "outline" })),
      button("Emissivity", () => askEmissivity(outline.map((point) => withinFrame(state.frame, point)))),
      commandButton("remove"),
    ),
    el("small", {}, `Score ${score.toFixed(2)}.${limit} Drag a corner or an edge to reshape the outline.`),
  );
}

export function equipmentPanel() {
  const { equipment, error } = state.view.inspection;
  const chosen = equipmentById(state.equipmentId);
  const things = equipment.map((item) => ({
    ...item,
    name: [el("span.muted", {}, `${item.id} `), label(item.kind)],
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
