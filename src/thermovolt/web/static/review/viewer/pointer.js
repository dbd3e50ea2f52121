// Turning the pointer's events into clicks, drags, pans and zooms.

import { isSettled } from "../navigation.js";
import { state } from "../state.js";
import { panBy, projection, zoomBy } from "./camera.js";
import { distance } from "./geometry.js";
import { TOOLS } from "./tools.js";

const LEAST_DRAG_PX = 4;
const ZOOM_PER_WHEEL_UNIT = 0.0018;
const MAIN_BUTTON = 0;

const onScreen = (event) => [event.offsetX, event.offsetY];
const onImage = (event) => projection().toImage(onScreen(event));

/** `hover` is told the point of the image under the pointer, or null. */
export function mountPointer(canvas, hover) {
  let press = null;
  const toolFor = ({ button }) => (button === MAIN_BUTTON && isSettled() && !state.busy ? TOOLS[state.tool] : {});

  canvas.addEventListener("pointerdown", (event) => {
    if (!state.frame) return;
    canvas.setPointerCapture(event.pointerId);
    press = { tool: toolFor(event), view: state.view, start: onImage(event), last: onScreen(event), isDrag: false };
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!state.frame) return;
    hover(onImage(event));
    if (!press || (!press.isDrag && distance(press.last, onScreen(event)) < LEAST_DRAG_PX)) return;
    if (!press.isDrag) Object.assign(press, { isDrag: true, drag: press.tool.drag?.(press.start) });
    if (press.drag) press.drag.move(onImage(event));
    else panBy(onScreen(event).map((value, axis) => value - press.last[axis]));
    press.last = onScreen(event);
  });
  canvas.addEventListener("pointerup", (event) => {
    const { tool, view, isDrag, drag } = press ?? {};
    press = null;
    // A key may have changed the image or the tool while the button was down.
    if (view !== state.view || tool !== TOOLS[state.tool]) return;
    if (isDrag) drag?.end(onImage(event));
    else tool.click?.(onImage(event));
  });
  canvas.addEventListener("pointercancel", () => (press = null));
  canvas.addEventListener("pointerleave", () => hover(null));
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    if (state.frame) zoomBy(Math.exp(-event.deltaY * ZOOM_PER_WHEEL_UNIT), onImage(event));
  });
}
