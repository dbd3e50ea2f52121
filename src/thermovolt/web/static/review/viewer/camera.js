// Which part of the image the canvas shows.

import { clamp } from "../../lib/canvas.js";
import { byId } from "../../lib/dom.js";
import { findingInHand, state, update } from "../state.js";

const MARGIN_PX = 12;
const MOST_ZOOM = 40;
const CLOSE_UP_ZOOM = 3.5;

const canvasSize = () => [byId("canvas").clientWidth, byId("canvas").clientHeight];
const frameSize = () => [state.frame.width, state.frame.height];

/** Screen pixels for each of the image's. */
function scale() {
  const fitting = canvasSize().map((side, axis) => Math.max(side - 2 * MARGIN_PX, 1) / frameSize()[axis]);
  return state.camera.zoom * Math.min(...fitting);
}

/** Functions between the image's coordinates and the canvas's, as things stand now. */
export function projection() {
  const [size, ratio] = [canvasSize(), scale()];
  // The image never leaves more of the canvas bare than it must.
  const centre = frameSize().map((side, axis) => {
    const slack = Math.max(side - (size[axis] - 2 * MARGIN_PX) / ratio, 0) / 2;
    const middle = (side - 1) / 2;
    return clamp(state.camera.centre?.[axis] ?? middle, middle - slack, middle + slack);
  });
  return {
    centre,
    ratio,
    toScreen: (point) => point.map((value, axis) => (value - centre[axis]) * ratio + size[axis] / 2),
    toImage: (point) => point.map((value, axis) => (value - size[axis] / 2) / ratio + centre[axis]),
  };
}

export const fit = () => update({ camera: { zoom: 1, centre: null } });

/** `fixed` is the point of the image that stays where it is. */
export function zoomBy(factor, fixed) {
  if (!state.frame) return;
  const { centre } = projection();
  const zoom = clamp(state.camera.zoom * factor, 1, MOST_ZOOM);
  const moved = (fixed ?? centre).map((value, axis) => value + ((centre[axis] - value) * state.camera.zoom) / zoom);
  update({ camera: { zoom, centre: moved } });
}

export function panBy(screenShift) {
  const { centre, ratio } = projection();
  update({ camera: { ...state.camera, centre: centre.map((value, axis) => value - screenShift[axis] / ratio) } });
}

export function zoomToFinding() {
  const { x, y } = findingInHand();
  if (state.camera.zoom > 1) fit();
  else update({ camera: { zoom: CLOSE_UP_ZOOM, centre: [x, y] } });
}
