// Figures in the survey's units, and codes as words.

import { figure, inRow, message, plural, whenShown } from "../lib/language.js";
import { state } from "./state.js";

const FAHRENHEIT_PER_KELVIN = 1.8;
const FREEZING_F = 32;
const inFahrenheit = () => state.survey.fahrenheit;

export const degreeUnit = () => (inFahrenheit() ? "F" : "C");
export const degreeSymbol = () => `°${degreeUnit()}`;
export const fromCelsius = (celsius) => (inFahrenheit() ? celsius * FAHRENHEIT_PER_KELVIN + FREEZING_F : celsius);

/** A temperature as it would be typed; empty if it is not known. */
export const typed = (celsius) => (Number.isFinite(celsius) ? figure(fromCelsius(celsius), 1) : "");

/** A temperature without its unit. */
export const degrees = (celsius) => typed(celsius) || "–";

/** A temperature of the image in view, marked if it is an estimate. */
export const temperature = (celsius) =>
  Number.isFinite(celsius) ? `${state.view.qualifier}${degrees(celsius)} ${degreeSymbol()}` : "–";

export const difference = (kelvin) =>
  inFahrenheit() ? `${figure(kelvin * FAHRENHEIT_PER_KELVIN, 1)} °F` : `${figure(kelvin, 1)} K`;

/** Of a severity, a verdict, a decision, a change or the shape of a mark, as it stands within a sentence. */
export const word = (code) => whenShown(() => state.catalogue.words[code]);
const capitalised = (text) => whenShown(() => String(text).replace(/^./, (first) => first.toUpperCase()));
export const label = (code) => capitalised(word(code));
/** A kind of the user's own keeps its name. */
export const kindName = (kind) => state.catalogue.kinds[kind] ?? capitalised(kind.replaceAll("_", " "));
/** Equipment whose kind is unsure goes by its family. */
export const kindLabel = ({ kind, kind_sure }) => (!kind_sure && state.catalogue.families[kind]) || kindName(kind);
/** The [value, text] pairs of a list to choose from. */
export const kindChoices = (...others) =>
  [...new Set([...Object.keys(state.catalogue.kinds), ...others])].map((kind) => [kind, kindName(kind)]);
export const paletteChoices = () => Object.entries(state.catalogue.palette_names);
export const imageCount = (number) => plural("{count:,} image", "{count:,} images", number);
export const withUnit = (title, unit) => message("{title}, {unit}", { title, unit });
export const listed = (...texts) => texts.filter(Boolean).join(" · ");

/** At most `most` of the names, and how many others there are. */
export function someOf(names, most) {
  const [shown, more] = [inRow(names.slice(0, most)), names.length - most];
  return more > 0 ? message("{names} and {more:,} more", { names: shown, more }) : shown;
}

/** The word and tone for an image's state. */
export function standing({ error, verdict, severity }) {
  if (error) return { text: message("Failed"), tone: "failed" };
  if (severity) return { text: label(severity), tone: severity };
  return { text: label(verdict), tone: verdict === "healthy" ? "good" : "neutral" };
}

/** As keyboards print them. */
const KEY_CAPS = {
  ArrowDown: "↓",
  ArrowUp: "↑",
  Escape: "Esc",
  PageDown: "PgDn",
  PageUp: "PgUp",
  Delete: "Del",
  Backspace: "⌫",
};
export const keyName = (chord) => chord.replace(/\w+$/, (key) => KEY_CAPS[key] ?? key);
