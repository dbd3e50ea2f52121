// Adding what the software missed.

import { el, options } from "../../lib/dom.js";
import { message } from "../../lib/language.js";
import { correct } from "../corrections.js";
import { pickFinding } from "../navigation.js";
import { findingsInView, state } from "../state.js";
import { valueAt } from "../viewer/frames.js";
import { kindChoices, temperature } from "../wording.js";
import { choiceField, field, filledIn, showDialog } from "./dialog.js";

export function askFinding(at, reference) {
  const suspect = temperature(valueAt(state.frame, at));
  const parts = Object.entries(state.catalogue.parts);
  const content = [
    state.frame.isCelsius &&
      el("p.muted", {}, message("T1 is {suspect}. The rules will grade it, as minor at least.", { suspect })),
    el(
      "div.fields",
      {},
      field(message("What is heating"), el("select", { name: "part" }, options(parts, "joint")), true),
      field(message("Note"), el("input", { name: "note", autocomplete: "off", autofocus: true }), true),
    ),
  ];
  async function submit(form) {
    const { part, note } = await filledIn(form);
    await correct({
      type: "add_finding",
      at,
      reference,
      part,
      note,
      heating: part === "insulation" ? "voltage" : "current",
    });
    const added = findingsInView().find(({ x, y }) => x === at[0] && y === at[1]);
    if (added) pickFinding(added.id);
  }
  return showDialog({ title: message("Add a finding"), content, verb: message("Add"), submit });
}

export function askKind(outline) {
  const content = el("div.fields", {}, choiceField(message("Kind"), "kind", kindChoices()));
  const submit = async (form) => correct({ type: "add_equipment", outline, ...(await filledIn(form)) });
  return showDialog({ title: message("Add equipment"), content, verb: message("Add"), submit });
}
