// The panel on the right.

import { byId, fill, fillTabs } from "../../lib/dom.js";
import { message } from "../../lib/language.js";
import { withSite } from "../../site/panel.js";
import { commandButton } from "../commands.js";
import { mountNote } from "../notes.js";
import { findingInHand, state, update, watch, whenWorded } from "../state.js";
import { equipmentPanel } from "./equipment.js";
import { findingPanel } from "./finding.js";
import { imagePanel } from "./image.js";
import { logPanel } from "./log.js";

const PANELS = { finding: findingPanel, image: imagePanel, equipment: equipmentPanel, log: logPanel };
const TITLES = {
  finding: message("Finding"),
  image: message("Image"),
  equipment: message("Equipment"),
  log: message("Log"),
};
let shownSubject = null;

function draw() {
  if (!state.view) return;
  const names = Object.keys(PANELS).filter((name) => name !== "finding" || findingInHand());
  const shown = names.includes(state.tab) ? state.tab : names[0];
  fillTabs(
    byId("side-tabs"),
    names.map((name) => [name, TITLES[name]]),
    shown,
    (tab) => update({ tab }),
  );
  fill(byId("panel"), withSite(shown, PANELS[shown]()));
  byId("decision").hidden = !findingInHand();
  const subject = `${shown} ${state.view.id} ${state.findingId}`;
  if (subject !== shownSubject) byId("panel").scrollTop = 0;
  shownSubject = subject;
}

export function mountSide() {
  const withKey = (name) => commandButton(name, { showKey: true });
  whenWorded(() => {
    fill(byId("verdicts"), ["accept", "dismiss"].map(withKey));
    fill(byId("grades"), ["minor", "serious", "critical", "undetermined"].map(withKey));
  });
  watch(["catalogue", "view", "tab", "findingId", "equipmentId", "markIndex"], draw);
  watch(["selected"], () => state.tab === "equipment" && draw());
  watch(["log"], () => state.tab === "log" && draw());
  mountNote();
}
