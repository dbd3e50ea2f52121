// The view that is kept for an image, which its reports use too.

import { correct } from "../corrections.js";
import { state } from "../state.js";
import { projection } from "./camera.js";

/** The reviewer's palette and blend, while an image with its own is shown. */
let habit = null;

export const reportedRange = (view, frame) => view.display?.span ?? view.range_c ?? frame.range;

/** The changes of state with which a view comes onto the stage. One that is there keeps what was tuned since. */
export function displayOn(view, frame) {
  const before = state.view;
  if (before?.id === view.id && JSON.stringify(before.display) === JSON.stringify(view.display)) {
    return frame === state.frame ? {} : { range: reportedRange(view, frame) };
  }
  if (!before?.display) habit = { palette: state.palette, blend: state.blend };
  const { palette, blend, zoom = 1, centre = null } = view.display ?? habit;
  return { range: reportedRange(view, frame), palette, blend, camera: { zoom, centre } };
}

export function keepDisplay() {
  const { range: span, palette, blend, camera } = state;
  const display = { span, palette, blend, zoom: camera.zoom, centre: projection().centre };
  return correct({ type: "set_display", display });
}

export const forgetDisplay = () => correct({ type: "set_display", display: null });
