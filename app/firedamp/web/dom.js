// Building blocks. Text always goes in as text nodes, so nothing a user typed can become markup.

export const $ = (selector) => document.querySelector(selector);

// Lists are flattened and false is left out, so that `condition && part` reads naturally.
const present = (parts) => parts.flat(Infinity).filter((part) => part || part === 0);

export function fill(element, ...children) {
  element.replaceChildren(...present(children));
  return element;
}

// `properties` may be just a class name.
export function make(tag, properties, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(
    typeof properties === "string" ? { className: properties } : properties,
  )) {
    if (/-|^(role|list)$/.test(name)) element.setAttribute(name, value);
    else element[name] = value;
  }
  return fill(element, children);
}

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, children);
}

export const button = (text, onclick, properties = {}) =>
  make("button", { type: "button", onclick, ...properties }, text);

// `options` are pairs of a value and its words.
export function select(options, chosen, properties) {
  const element = make(
    "select",
    properties,
    options.map(([value, text]) => new Option(text, value)),
  );
  element.value = options.some(([value]) => value === chosen) ? chosen : options[0][0];
  return element;
}

export function checkbox(text, checked, changed, properties = {}) {
  const onchange = (event) => changed(event.target.checked);
  return make("label", "check", make("input", { type: "checkbox", checked, onchange, ...properties }), text);
}

export const hint = (...text) => make("p", "hint", text);

export const lines = (texts) => present(texts).map((text) => make("div", {}, text));

export const folded = (title, ...content) => make("details", {}, make("summary", {}, title), content);

export const table = (rows) =>
  make(
    "table",
    {},
    rows.map((cells) =>
      make(
        "tr",
        {},
        cells.map((cell) => make("td", {}, cell)),
      ),
    ),
  );

// For parts that are drawn anew while someone is working in them by keyboard.
export function keepingFocus(redraw) {
  const id = document.activeElement?.id;
  redraw();
  if (id) document.getElementById(id)?.focus({ preventScroll: true });
}
