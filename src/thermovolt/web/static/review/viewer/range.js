// Level and span.

import { message } from "../../lib/language.js";
import { equipmentById, findingInHand, state, update } from "../state.js";
import { LEAST_SPAN, rangeOf, valueAt } from "./frames.js";
import { pixelsIn } from "./geometry.js";

/** An outline's coldest pixels are mostly sky. */
const EQUIPMENT_SHARES = [0.15, 1];

export function scaleSpan(factor) {
  const [low, high] = state.range;
  const [level, half] = [(low + high) / 2, ((high - low) * factor) / 2];
  if (2 * half >= LEAST_SPAN) update({ range: [level - half, level + half] });
}

export function shiftLevel(shareOfSpan) {
  const [low, high] = state.range;
  update({ range: state.range.map((end) => end + shareOfSpan * (high - low)) });
}

export async function narrowToEquipment() {
  const item = equipmentById(state.equipmentId ?? findingInHand()?.equipment);
  if (!item) throw new Error(message("Click a piece of equipment first."));
  const values = Float32Array.from(pixelsIn(item.outline), (pixel) => valueAt(state.frame, pixel));
  update({ range: rangeOf(values, EQUIPMENT_SHARES) });
}
