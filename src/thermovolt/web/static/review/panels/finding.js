// The finding in hand, with its evidence.

import { badge, button, el } from "../../lib/dom.js";
import { message } from "../../lib/language.js";
import { commandButton } from "../commands.js";
import { pickFinding, visit } from "../navigation.js";
import { findingInHand, findingsInView, state } from "../state.js";
import { label } from "../wording.js";
import { drawBlocks } from "./blocks.js";

export function findingPanel() {
  const { review } = findingInHand();
  const { headline, badges, blocks, reference_image } = state.view.findings[state.findingId];
  const turn = ({ id }, index) =>
    button(index + 1, () => pickFinding(id), { class: "quiet", "aria-pressed": id === state.findingId });
  return [
    el(
      "header.stack",
      {},
      el("h2", {}, headline),
      el("p.muted", {}, state.view.place || state.view.name),
      el(
        "div.group.wrap",
        {},
        badges.map(({ text, tone }) => badge(text, tone)),
        review && badge(label(review.decision), review.decision === "dismissed" ? "neutral" : "good"),
        findingsInView().length > 1 &&
          el(
            "div.group.wrap.turns",
            {},
            el("small", {}, message("In this image")),
            findingsInView().map(turn),
            commandButton("acceptImage"),
          ),
      ),
    ),
    reference_image && button(message("Show the reference’s image"), () => visit(reference_image)),
    drawBlocks(blocks),
  ];
}
