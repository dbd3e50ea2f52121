// All that the page knows. Parts read `state`, change it through `update` and redraw through `watch`.

export const state = {
  /** What is the same for every survey, with its names in the page's language. */
  catalogue: null,
  survey: null,
  log: [],
  /** Which list is shown: "findings" or "images". */
  list: "findings",
  filter: "all",
  search: "",
  rows: [],
  /** The row in hand: {key, image, finding}. */
  current: null,
  /** The keys of the rows that a bulk correction goes to. */
  selected: new Set(),
  /** The server's view of the image on the stage, and its pixels; see viewer/frames.js. */
  view: null,
  frame: null,
  findingId: null,
  equipmentId: null,
  markIndex: null,
  tab: "finding",
  tool: "select",
  palette: "iron",
  /** The values at the two ends of the palette. */
  range: [0, 1],
  camera: { zoom: 1, centre: null },
  /** The points of a shape that is being drawn or dragged. */
  sketch: null,
  showOutlines: true,
  showHeating: false,
  blend: 0,
  heating: null,
  photo: null,
  /** The finding whose reference is being moved, which may be left for another image: {image, finding, version}. */
  moving: null,
  /** Whether a corrected kind also goes to the outlines that look like it. */
  withAlike: true,
  /** Which screenful of the grid is shown; null while it is closed. */
  gridPage: null,
  busy: false,
  /** Why the server cannot be reached. */
  offline: null,
  upload: null,
  /** What became of the files that were last added, where the survey does not list it: [{name, state, why}]. */
  receipt: [],
};

const watchers = new Set();

export function update(changes) {
  const changed = Object.keys(changes).filter((name) => state[name] !== changes[name]);
  Object.assign(state, changes);
  for (const { names, react } of watchers) if (names.some((name) => changed.includes(name))) react();
}

/** Returns a function that ends the watch. */
export function watch(names, react) {
  const watcher = { names, react };
  watchers.add(watcher);
  return () => watchers.delete(watcher);
}

/** Draw now, and again whenever the language changes. */
export function whenWorded(draw) {
  draw();
  watch(["catalogue"], draw);
}

/** The image's findings, the dismissed ones last. */
export const findingsInView = () =>
  state.view ? [...state.view.inspection.findings, ...state.view.inspection.dismissed] : [];

export const findingInHand = () => findingsInView().find(({ id }) => id === state.findingId);

export const imageById = (id) => state.survey.images.find((image) => image.id === id);

export const equipmentById = (id) => state.view?.inspection.equipment.find((item) => item.id === id);
