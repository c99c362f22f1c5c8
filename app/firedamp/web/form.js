// The form for one location, made from a model's card.
import { make } from "./dom.js";
import { language, say } from "./text.js";

export const catalogue = { fields: {}, rule_fields: {} };

export function label(name) {
  const field = Object.hasOwn(catalogue.fields, name) && catalogue.fields[name];
  if (!field) return name;
  return (language === "zh" ? field.chinese : field.english) + (field.unit && ` (${field.unit})`);
}

function control(factor, at) {
  const { name, kind } = factor;
  const choose = (options) => make("select", { name }, new Option(say("unstated"), ""), options.map(([text, value]) => new Option(text, value)));
  if (kind === "flag") return choose([[say("yes"), "true"], [say("no"), "false"]]);
  if (kind === "grade") return choose([..."ⅠⅡⅢⅣⅤ"].map((text, index) => [text, index + 1]));
  const input = make("input", { name, autocomplete: "off" });
  if (kind !== "category") return input;
  input.setAttribute("list", `levels-${at}`);
  return [input, make("datalist", { id: `levels-${at}` }, factor.levels.map((level) => new Option(level)))];
}

function hint(factor) {
  if (factor.levels) return say("categories", factor.levels.length);
  return factor.range ? say("trained_on", ...factor.range.map((end) => Number(end.toPrecision(5)))) : say("for_rules");
}

function inputsOf(card) {
  const ruled = catalogue.rule_fields[card.task].filter((name) => !card.factors.some((factor) => factor.name === name));
  return [...card.factors, ...ruled.map((name) => ({ name, kind: catalogue.fields[name].kind }))];
}

export const formFields = (card) => inputsOf(card).map((factor, at) => make("label", {}, label(factor.name), control(factor, at), make("small", {}, hint(factor))));

// What is not a plain number goes as typed, for the service to refuse. A number input would
// instead drop it, or read 0,8 as 8.
export function formValues(card, form) {
  const typed = new FormData(form);
  const value = ({ name, kind }) => {
    const text = typed.get(name).normalize("NFKC").replace("−", "-").trim();
    if (text === "") return null;
    if (kind === "flag") return text === "true";
    return kind !== "category" && /^[-+]?(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text) : text;
  };
  return Object.fromEntries(inputsOf(card).map((factor) => [factor.name, value(factor)]));
}
