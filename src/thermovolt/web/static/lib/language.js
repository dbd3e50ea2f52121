// The page's own messages, numbers and dates in the reader's language. It mirrors messages.py and languages.py.

const PLACEHOLDER = /\{(\w+)(?::(,?)(?:\.(\d)f)?)?\}/g;

/** `translations` gives each message's forms by its English singular. */
export let language = { code: "en", decimal: ".", group: ",", translations: {} };

export function setLanguage(chosen) {
  language = chosen;
  document.documentElement.lang = chosen.code;
}

/**
 * Text that is worked out each time it is used as a string, so that a table of it follows a change of language.
 * @type {(say: () => string) => any}
 */
export const whenShown = (say) => ({ toString: say, toJSON: say });

/** As `toFixed` gives it, or with all its decimals, but with this language's mark and a true minus sign. */
export function figure(value, decimals = undefined) {
  const text = decimals === undefined ? String(value) : value.toFixed(decimals);
  return text.replace("-", "−").replace(".", language.decimal);
}

export const count = (number) => number.toLocaleString("en").replaceAll(",", language.group);

function filled(template, values) {
  return template.replace(PLACEHOLDER, (_, name, grouping, decimals) => {
    if (typeof values[name] !== "number") return values[name];
    return grouping ? count(values[name]) : figure(values[name], decimals);
  });
}

/** The code must be a literal, and the call must not stand inside another, or no catalogue gets it. */
export function message(code, values = {}) {
  return whenShown(() => filled(language.translations[code]?.[0] ?? code, values));
}

export function plural(one, many, number, values = {}) {
  const forms = () => language.translations[one] ?? [one, many];
  return whenShown(() => filled(forms().at(number === 1 ? 0 : -1), { count: number, ...values }));
}

/** In the browser's own region of the language, if it names one. */
export function moment(time) {
  const locale = navigator.languages.find((tag) => tag.split("-")[0] === language.code) ?? language.code;
  return new Date(time).toLocaleString(locale, { dateStyle: "medium", timeStyle: "short" });
}

export const inRow = (texts) => texts.join(language.code === "zh" ? "、" : ", ");
