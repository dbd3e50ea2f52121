// Starts the review page.

import { mountCommands } from "./commands.js";
import { mountGrid } from "./grid.js";
import { mountHeader } from "./header.js";
import { mountLabels } from "./labels.js";
import { refreshSurvey } from "./navigation.js";
import { mountSide } from "./panels/side.js";
import { startLanguage } from "./picker.js";
import { mountPlace } from "./place.js";
import { mountQueue } from "./queue.js";
import { get } from "./server.js";
import { update } from "./state.js";
import { keepCurrent } from "./sync.js";
import { complain } from "./toasts.js";
import { mountDropping } from "./uploads.js";
import { mountStage } from "./viewer/stage.js";

// Whatever fails, in whichever handler, is told to the user here.
addEventListener("unhandledrejection", (event) => {
  complain(event.reason.message);
  if (event.reason.constructor === Error) event.preventDefault();
});

async function start() {
  await startLanguage();
  update({ catalogue: await get("catalogue") });
  for (const mount of [mountHeader, mountQueue, mountStage, mountSide, mountDropping, mountCommands, mountGrid])
    mount();
  mountLabels();
  mountPlace();
  await refreshSurvey();
  keepCurrent();
}

start();
