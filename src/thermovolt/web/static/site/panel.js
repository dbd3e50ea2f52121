// The site's part of the side panel: which view an image shows, and its past.

import { button, el, fill, options } from "../lib/dom.js";
import { language, message } from "../lib/language.js";
import { correct } from "../review/corrections.js";
import { refreshSurvey, showCurrent } from "../review/navigation.js";
import { get, post } from "../review/server.js";
import { state } from "../review/state.js";
import { say } from "../review/toasts.js";

/** The last answer, so that the panel does not blink each time that it is drawn. */
let known = { address: "", past: null };

const choose = (view) => correct({ type: "choose_view", view });

async function teach() {
  const name = await post(`site/images/${state.view.id}/teach`);
  await refreshSurvey();
  await showCurrent();
  say(message("Taught the view {name}", { name }));
}

async function namePart(item, name) {
  const { view } = state.view.inspection;
  await post("site/names", { view, part: item.taught_part, name });
  await choose(view);
}

function offer(views) {
  const buttons = views.map((view) => button(view, () => choose(view)));
  return el(
    "section.stack.callout",
    { "data-tone": "undetermined" },
    el("h3", {}, message("Which view is this?")),
    el(
      "div.group.wrap",
      {},
      buttons,
      button(message("None of these"), () => choose(null)),
    ),
  );
}

function viewControls(views) {
  const { view, error } = state.view.inspection;
  const choices = options([["", message("No view of the site")], ...views.map((name) => [name, name])], view ?? "");
  return el(
    "div.group.wrap",
    {},
    !error &&
      el("select", { "aria-label": message("View"), onchange: ({ target }) => choose(target.value || null) }, choices),
    !error && button(view ? message("Teach it anew") : message("Teach this view"), teach),
  );
}

function partName(item) {
  const onchange = ({ target }) => namePart(item, target.value.trim());
  return el("input", {
    "aria-label": message("Name of the part"),
    placeholder: message("Name"),
    value: item.name,
    onchange,
  });
}

function pastFigure(caption, address) {
  const picture = el("img", { src: address, alt: caption });
  return el(
    "figure.past",
    {},
    el("a", { href: address, target: "_blank" }, picture),
    el("figcaption.muted", {}, caption),
  );
}

/** A tab's content, with the view after its heading and the past at its end. */
export function withSite(tab, content) {
  if (tab === "log") return content;
  const { id, version, inspection } = state.view;
  const item = tab === "equipment" && inspection.equipment.find((each) => each.id === state.equipmentId);
  const about = tab === "finding" ? { finding: state.findingId } : item ? { equipment: item.id } : {};
  const query = new URLSearchParams({ version, language: language.code, ...about });
  const [address, top, end] = [`site/images/${id}?${query}`, el("div.stack.slot"), el("div.stack.slot")];
  const draw = ({ views, defect, captions }) => {
    fill(
      top,
      inspection.possible_views.length > 0 && offer(inspection.possible_views),
      tab === "image" && views && viewControls(views),
      inspection.view && item?.taught_part && partName(item),
      defect && el("a", { href: `/site${location.hash}` }, defect),
    );
    const figures = captions.map((text, index) =>
      pastFigure(text, `/review/site/images/${id}/figures/${index}?${query}`),
    );
    fill(end, figures);
  };
  if (known.address === address) draw(known.past);
  else {
    get(address).then((past) => {
      known = { address, past };
      draw(past);
    });
  }
  const [heading, ...rest] = [content].flat();
  return [heading, top, rest, end];
}
