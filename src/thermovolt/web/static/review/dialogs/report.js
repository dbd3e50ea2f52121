// The survey's details and logo, and its documents.

import { button, el } from "../../lib/dom.js";
import { refreshAll } from "../navigation.js";
import { section } from "../panels/blocks.js";
import { get, post, put } from "../server.js";
import { state } from "../state.js";
import { chooseFiles } from "../uploads.js";
import { counted } from "../wording.js";
import { choiceField, field, showDialog, textField } from "./dialog.js";

const DETAILS = {
  title: "Title",
  client: "Client",
  site: "Site",
  job: "Job number",
  company: "Your company",
  thermographer: "Thermographer",
  qualification: "Qualification",
  assistants: "Assistants",
  calibration: "Camera’s calibration",
  weather: "Weather",
};
const DOCUMENTS = {
  "report.pdf": "PDF",
  "report.docx": "Word",
  "report.xlsx": "Excel",
  "report.html": "HTML",
  "findings.csv": "CSV",
  "results.json": "JSON",
  "labels.json": "Training labels",
};

async function save(form) {
  const { unit, paper, ...details } = Object.fromEntries(new FormData(form));
  await put("presentation", { json: { details, paper, fahrenheit: unit === "F" } });
  await refreshAll();
}

async function download(form, name) {
  await save(form);
  const notices = await post(`documents/${name}`);
  el("a", { href: `/review/documents/${name}`, download: name }).click();
  return [`Wrote ${name}; a copy is in the survey’s folder.`, ...notices].join("\n");
}

function logoRow(hasLogo, attempt) {
  const preview = el("img.logo", { alt: "Logo" });
  const removal = button("Remove logo", () => attempt(() => setLogo(new Blob())));
  function show(isSet) {
    preview.hidden = removal.hidden = !isSet;
    if (isSet) preview.src = `/review/logo?at=${Date.now()}`;
  }
  async function setLogo(file) {
    await put("logo", { file });
    show(file.size > 0);
  }
  async function choose() {
    const [file] = await chooseFiles({ accept: "image/png, image/jpeg" });
    await attempt(() => setLogo(file));
  }
  show(hasLogo);
  return el("div.group.wrap", {}, button("Choose a logo", choose), removal, preview);
}

export async function showReport() {
  const { details, fahrenheit, paper, has_logo } = await get("presentation");
  const { unreviewed } = state.survey.counts;
  const documentButton =
    (attempt) =>
    ([name, text]) =>
      button(text, () => attempt((form) => download(form, name)));
  const content = (attempt) => [
    unreviewed > 0 &&
      el("p.callout", { "data-tone": "minor" }, `${counted(unreviewed, "finding")} will be marked as not reviewed.`),
    el(
      "div.fields",
      {},
      Object.entries(DETAILS).map(([name, title]) => textField(title, name, { value: details[name], maxlength: 300 })),
      choiceField(
        "Unit",
        "unit",
        [
          ["C", "Celsius"],
          ["F", "Fahrenheit"],
        ],
        fahrenheit ? "F" : "C",
      ),
      choiceField(
        "Paper",
        "paper",
        [
          ["a4", "A4"],
          ["letter", "Letter"],
        ],
        paper,
      ),
      field(
        "Remarks for the summary",
        el("textarea", { name: "remarks", rows: 3, maxlength: 10_000 }, details.remarks),
        true,
      ),
    ),
    logoRow(has_logo, attempt),
    section(
      "Write and download",
      el("div.group.documents", {}, Object.entries(DOCUMENTS).map(documentButton(attempt))),
    ),
  ];
  await showDialog({ title: "Report", content, verb: "Save details", submit: save, isWide: true });
}
