// Every text and label, from the service's catalogue.

let catalogue;
export let language = localStorage.getItem("language") ?? (navigator.language.startsWith("zh") ? "zh" : "en");

export function learnWords(words) {
  catalogue = words;
}

export function switchLanguage() {
  language = language === "zh" ? "en" : "zh";
  localStorage.setItem("language", language);
}

const lookUp = (book, key) => (book && Object.hasOwn(book, key) ? book[key] : undefined);

// Undefined if the catalogue has no such text, which leaves the caller to find other words.
export const say = (key, details = {}) =>
  lookUp(catalogue?.[language].page, key)?.replace(/\{(\w+)\}/g, (_, name) => details[name]);

export const label = (kind, code) => lookUp(catalogue[language].labels[kind], code);

// The service names rows and unheaded columns in one language only.
export const worded = (text) =>
  text
    .replace(/\brow[ _](\d+)/g, (_, row) => say("row_number", { row }))
    .replace(/\bcolumn_([A-Z]+)\b/g, (_, letter) => say("column_letter", { letter }))
    .replace(/\bextra_cells\b/g, say("name_extra_cells"));

// A field or a role. A mine's own name for a column stays as it is.
export const nameOf = (name) =>
  label("field", name) ?? say(`name_${name}`) ?? label("column", name) ?? worded(name);

export const unitOf = (name) => lookUp(catalogue.units, name) ?? "";

export const withUnit = (name) => (unitOf(name) ? `${nameOf(name)} (${unitOf(name)})` : nameOf(name));

export const isDangerousWhenLow = (name) => catalogue.dangerous_when_low.includes(name);

export const reasonOf = (code) => label("reason", code) ?? say("other_reason");

export const valueOf = (value) => label("value", String(value)) ?? value;

export const named = (name, value) => say("named", { name, value });

export const listed = (texts) => texts.join(say("comma"));

// A heading is shown as its file has it. Only the service's own stand-ins are put into words.
export const headerName = (header) =>
  /^(column_[A-Z]+|extra_cells)$/.test(header) ? worded(header) : header;
