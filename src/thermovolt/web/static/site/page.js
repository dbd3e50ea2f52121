// The site's page: its defects, and how far its round has come.

import { badge, button, byId, el, fill } from "../lib/dom.js";
import { count, language, message } from "../lib/language.js";
import { languagePicker, startLanguage, translationNotice } from "../review/picker.js";
import { get, post } from "../review/server.js";

/** Make a change, if one is given, and show the site as it then is. */
async function show(path = null, order = {}) {
  const problem = byId("site-problem");
  problem.hidden = true;
  const complain = (error) => Object.assign(problem, { hidden: false, textContent: error.message });
  if (path) await post(`site/${path}`, order).catch(complain);
  await get("site").then(draw, (error) => {
    complain(error);
    if (!byId("site").hasChildNodes()) fill(byId("site"), el("p", {}, wayBack()));
  });
}

const wayBack = () => el("a", { href: `/${location.hash}` }, message("Back to the survey"));

const cell = ({ text, detail, tone }) =>
  el("td", {}, tone ? badge(text, tone) : text, detail && el("small", {}, detail));

function table(titles, rows) {
  const heads = titles.map((title) => el("th", {}, title));
  return el("table", {}, el("tr", {}, heads), rows);
}

const field = (label, value, save) =>
  el("input", { "aria-label": label, value, maxlength: 200, onchange: ({ target }) => save(target.value) });

function defectRow({ number, cells, state, work_order }) {
  const note = (order) => show(`defects/${number}`, order);
  const isRepaired = state === "repaired";
  const order = field(message("Work order of defect {number}", { number }), work_order, (text) =>
    note({ work_order: text }),
  );
  const mark = button(isRepaired ? message("Not repaired") : message("Mark repaired"), () =>
    note({ repaired: !isRepaired }),
  );
  return el("tr", {}, cells.slice(0, -1).map(cell), el("td", {}, order), el("td", {}, state !== "verified" && mark));
}

function viewRow({ name, place, parts, last_inspected }) {
  const remove = () =>
    confirm(message("Forget the view {name}? Its defects stay.", { name })) &&
    show("names", { view: name, name: null });
  const cells = [
    field(message("Name of {name}", { name }), name, (text) => show("names", { view: name, name: text })),
    place,
    parts,
    last_inspected || message("Never"),
    button(message("Remove"), remove),
  ];
  return el(
    "tr",
    {},
    cells.map((content) => el("td", {}, content)),
  );
}

const section = (title, titles, rows) =>
  el("section", {}, el("h2", {}, `${title} (${count(rows.length)})`), rows.length > 0 && table(titles, rows));

function draw({ name, round_begun, columns, defects, views }) {
  const viewsThat = (visited) => views.filter(({ is_visited }) => is_visited === visited).map(viewRow);
  const viewTitles = [message("View"), message("Place"), message("Parts"), message("Last inspected"), ""];
  const newRound = () => confirm(message("Begin a new round, with no view visited?")) && show("round");
  document.title = `${name} · thermovolt`;
  fill(
    byId("site"),
    el(
      "header",
      {},
      el("h1", {}, name),
      el("span.muted", {}, round_begun && message("Round begun {when}", { when: round_begun })),
      button(message("Begin a new round"), newRound),
      el("a", { href: `/review/site/defects.xlsx?language=${language.code}` }, message("Export as a spreadsheet")),
      wayBack(),
      languagePicker(show),
    ),
    section(message("Defects"), [...columns, ""], defects.map(defectRow)),
    section(message("Not yet visited in this round"), viewTitles, viewsThat(false)),
    section(message("Visited"), viewTitles, viewsThat(true)),
    el("p.muted", {}, translationNotice()),
  );
}

await startLanguage();
await show();
