// Building the page. Strings only ever become text nodes, and the server's policy forbids parsing markup.

const SVG = "http://www.w3.org/2000/svg";

export const byId = (id) => document.getElementById(id);

/** An input, list or text area. */
export const controlById = (id) => /** @type {HTMLInputElement} */ (byId(id));

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** `tag` may carry classes, as in "p.muted". An attribute named `on…` is a listener; a null one is left out. */
export function el(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  if (classes.length) element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (value === null || value === undefined) continue;
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (typeof value === "boolean" && !key.startsWith("aria-")) element.toggleAttribute(key, value);
    else element.setAttribute(key, value);
  }
  element.append(...present(children));
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...present(children));
}

export function icon(name) {
  const [picture, use] = ["svg", "use"].map((tag) => document.createElementNS(SVG, tag));
  use.setAttribute("href", `/static/icons.svg#${name}`);
  picture.classList.add("icon");
  picture.append(use);
  return picture;
}

export const button = (text, onclick, attributes = {}) =>
  el("button", { type: "button", onclick, ...attributes }, text);

export const badge = (text, tone) => el("span.badge", { "data-tone": tone }, text);

/** A name that loses its start, and not its end, where there is no room for it. */
export const tail = (name) => el("span.clip.tail", { title: name }, el("bdi", {}, name));

export const options = (pairs, chosen) =>
  pairs.map(([value, text]) => el("option", { value, selected: value === chosen }, text));

/** `tabs` is a list of [name, content]. */
export function fillTabs(element, tabs, chosen, choose) {
  const tab = ([name, content]) =>
    button(content, () => choose(name), { role: "tab", "aria-selected": name === chosen });
  fill(element, tabs.map(tab));
}
