// Adding what the software missed.

import { el, options } from "../../lib/dom.js";
import { correct } from "../corrections.js";
import { pickFinding } from "../navigation.js";
import { findingsInView, state } from "../state.js";
import { valueAt } from "../viewer/frames.js";
import { labelled, temperature } from "../wording.js";
import { choiceField, field, filledIn, showDialog } from "./dialog.js";

export function askFinding(at, reference) {
  const suspect = temperature(valueAt(state.frame, at));
  const parts = Object.entries(state.catalogue.parts);
  const content = [
    state.frame.isCelsius && el("p.muted", {}, `T1 is ${suspect}. The rules will grade it, as minor at least.`),
    el(
      "div.fields",
      {},
      field("What is heating", el("select", { name: "part" }, options(parts, "joint")), true),
      field("Note", el("input", { name: "note", autocomplete: "off", autofocus: true }), true),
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
  return showDialog({ title: "Add a finding", content, verb: "Add", submit });
}

export function askKind(outline) {
  const content = el("div.fields", {}, choiceField("Kind", "kind", labelled(state.catalogue.kinds)));
  const submit = async (form) => correct({ type: "add_equipment", outline, ...(await filledIn(form)) });
  return showDialog({ title: "Add equipment", content, verb: "Add", submit });
}
