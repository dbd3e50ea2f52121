// The survey's name, totals and progress, and the welcome that an empty survey shows.

import { button, byId, el, fill, icon } from "../lib/dom.js";
import { commandButton } from "./commands.js";
import { state, watch } from "./state.js";
import { addChosen } from "./uploads.js";
import { count, SEVERITIES } from "./wording.js";

function drawTotals() {
  const { name, counts } = state.survey;
  document.title = `${name} · thermovolt`;
  fill(byId("survey-name"), name);
  const totals = [
    ...SEVERITIES.map((severity) => [counts[severity], severity, severity]),
    [counts.healthy, "healthy", "good"],
    [counts.not_judged, "not judged", "neutral"],
    [counts.failed, "failed", "failed"],
  ];
  const total = ([number, word, tone]) =>
    number > 0 &&
    el(
      "span",
      { "data-tone": tone, title: `${count(number)} ${word}` },
      el("b", {}, count(number)),
      el("span", {}, ` ${word}`),
    );
  fill(byId("totals"), totals.map(total));
}

function progress() {
  const { intake, findings, counts } = state.survey;
  if (state.upload) return { verb: "Copying", ...state.upload };
  if (intake.running) return { verb: "Inspecting", ...intake };
  return findings.length
    ? { verb: "Reviewed", done: findings.length - counts.unreviewed, total: findings.length }
    : null;
}

function drawProgress() {
  const { verb, done, total } = progress() ?? {};
  const text = total ? `${verb} ${count(done)} of ${count(total)}` : verb;
  fill(byId("progress"), verb && [text, el("progress", { value: done, max: total || 1, "aria-label": verb })]);
  byId("welcome").hidden = state.survey.images.length > 0;
  fill(byId("welcome-title"), verb ? `${text}…` : "Drop camera files or a folder here");
}

export function mountHeader() {
  fill(
    byId("top-commands"),
    ["undo", "redo", "grid", "add", "files", "survey", "help", "report"].map((name) => commandButton(name)),
  );
  fill(
    byId("welcome"),
    icon("upload"),
    el("h2", { id: "welcome-title" }),
    el(
      "p",
      {},
      "Thermograms and their photos, with any context sheet, are copied into this survey’s folder and inspected there.",
    ),
    el(
      "div.group.wrap",
      {},
      button("Choose files", () => addChosen(), { class: "primary" }),
      button("Choose a folder", () => addChosen({ webkitdirectory: true })),
    ),
  );
  watch(["survey"], drawTotals);
  watch(["survey", "upload"], drawProgress);
  watch(["offline"], () => Object.assign(byId("offline"), { hidden: !state.offline, textContent: state.offline }));
  watch(["busy"], () => document.body.setAttribute("aria-busy", String(state.busy)));
}
