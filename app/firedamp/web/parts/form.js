// The form for one location. Values go to the service as typed; it alone reads them.
import { fill, folded, make, select } from "../dom.js";
import { GRADES, figure, quantity, range } from "../figures.js";
import { recall, remember } from "../memory.js";
import { say, valueOf, withUnit } from "../words.js";
import { knownNames } from "./seams.js";

const FOLDED_GROUPS = ["other_rules", "face"];
const CHOICES = {
  flag: () => [
    ["yes", valueOf(true)],
    ["no", valueOf(false)],
  ],
  grade: () => GRADES.map((grade, at) => [String(at + 1), grade]),
};

function usualHint(input) {
  if (input.levels) return say("known_names", { count: input.levels.length });
  if (!input.range || input.kind !== "number") return "";
  return say("trained_on", {
    range: range(...input.range.map((end) => figure(end, [], Math.abs(end) < 1 ? 4 : 2))),
  });
}

function field(input, at, typed) {
  const { name, kind, levels } = input;
  const shared = { id: `input-${at}`, name, "aria-describedby": `about-${at}` };
  const control = CHOICES[kind]
    ? select([["", say("not_stated")], ...CHOICES[kind]()], typed, shared)
    : make("input", {
        ...shared,
        value: typed ?? "",
        autocomplete: "off",
        ...(levels && { list: `levels-${at}` }),
      });
  const about = make("small", { id: `about-${at}` });
  const suggestions = levels && make("datalist", { id: `levels-${at}` });
  const tell = (text = usualHint(input), className = "") => {
    Object.assign(about, { textContent: text, className });
    control.setAttribute("aria-invalid", className === "fault");
  };
  tell();
  const title = make("label", { htmlFor: control.id }, withUnit(name));
  const element = make("div", "field", title, control, about, suggestions);
  return { ...input, control, suggestions, tell, element };
}

function group(name, fields) {
  if (fields.length === 0) return null;
  const [title, grid] = [
    say(`group_${name}`),
    make(
      "div",
      "fields",
      fields.map(({ element }) => element),
    ),
  ];
  if (!FOLDED_GROUPS.includes(name)) return make("fieldset", {}, make("legend", {}, title), grid);
  return Object.assign(folded(title, grid), { open: fields.some(({ control }) => control.value) });
}

export function fieldsFor(offer) {
  const typed = recall("typed", {});
  const fields = offer.inputs.map((input, at) => field(input, at, typed[input.name]));
  const values = () => Object.fromEntries(fields.map(({ name, control }) => [name, control.value]));

  function suggestNames() {
    for (const { name, suggestions } of fields.filter(({ levels }) => levels)) {
      const options = knownNames(offer, name, values()).map((level) => new Option(level));
      if (suggestions.textContent !== options.map(({ text }) => text).join("")) fill(suggestions, options);
    }
  }

  suggestNames();
  for (const { control, tell } of fields) {
    control.oninput = () => {
      remember("typed", { ...recall("typed", {}), ...values() }); // other models' fields are kept
      tell();
      suggestNames();
    };
  }
  return {
    elements: ["model", "rules", ...FOLDED_GROUPS].map((name) =>
      group(
        name,
        fields.filter((each) => each.group === name),
      ),
    ),
    values,

    clear() {
      remember("typed", {});
      for (const { control, tell } of fields) {
        control.value = "";
        tell();
      }
      suggestNames();
    },

    // Returns the first control that has a fault.
    showFaults(faults) {
      const marked = fields.filter(({ name, tell }) => {
        const fault = faults.find((each) => each.field === name);
        tell(fault?.message, fault && "fault");
        return fault;
      });
      for (const { control } of marked) control.closest("details")?.setAttribute("open", "");
      return marked[0]?.control;
    },

    // Shows the number that was used, wherever it is not simply what was typed.
    showReadings(read) {
      for (const { name, kind, control, tell } of fields) {
        const text = control.value.trim();
        if (kind !== "number" || text === "" || Number(text) === read[name]) tell();
        else
          tell(
            read[name] === null ? say("read_as_gap") : say("read_as", { value: quantity(name, read[name]) }),
            "read",
          );
      }
    },
  };
}
