// Typing an entry, or correcting one. The boxes are the kind's columns.
import { folded, hint, make, select } from "../dom.js";
import { named, say, valueOf, withUnit } from "../words.js";
import { changeDialog, labelled, mustSay, reasonBox } from "./dialog.js";
import {
  amendment,
  cellList,
  cellValue,
  choiceName,
  kindName,
  originOf,
  timeText,
  toRecord,
} from "./entry.js";
import { note } from "./outcomes.js";

const FEW_BOXES = 14; // more than these would hide the ones that matter

const asTyped = (value) => (typeof value === "boolean" ? (value ? "yes" : "no") : String(value ?? ""));

function control({ name, type, choices }, value) {
  const flags = [true, false].map((flag) => [asTyped(flag), valueOf(flag)]);
  const options = type === "flag" ? flags : choices.map((choice) => [choice, choiceName(choice)]);
  const isListed = !value || options.some(([each]) => each === value);
  return options.length > 0 && isListed
    ? select([["", say("not_stated")], ...options], value, { name })
    : make("input", { name, value, autocomplete: "off" });
}

// `changed()` gives the cells that differ from `values`, with null for one that was emptied.
export function boxes(columns, values = {}, isFirst = () => true) {
  const controls = columns.map((column) => control(column, asTyped(values[column.name])));
  const grid = (first) =>
    columns
      .map(({ name }, at) => labelled(withUnit(name), controls[at], say(`help_${name}`)))
      .filter((_, at) => isFirst(columns[at], at) === first);
  const others = grid(false);
  return {
    element: [
      make("div", "box-grid", grid(true)),
      others.length > 0 && folded(say("more_fields"), make("div", "box-grid", others)),
    ],
    changed: () =>
      Object.fromEntries(
        controls
          .filter(({ name, value }) => value.trim() !== asTyped(values[name]))
          .map(({ name, value }) => [name, value.trim() || null]),
      ),
  };
}

export const provenance = (entry) =>
  hint(`${originOf(entry)} · `, say("entered_by", { by: entry.entered_by, at: timeText(entry.entered_at) }));

export function addDialog(lifetime, kind, done) {
  // These two are for settling a name, which has its own dialog.
  const columns = kind.columns.filter(({ name }) => name !== "name" && name !== "distinct");
  const form = boxes(columns, {}, (_, at) => at < FEW_BOXES);
  const row = () => (Object.keys(form.changed()).length > 0 ? form.changed() : mustSay("type_something"));
  changeDialog(lifetime, {
    title: say("add_to_kind", { kind: kindName(kind.name) }),
    content: [hint(say(`kind_${kind.name}_about`)), form.element],
    request: () => toRecord(`record/${kind.name}`, [], { rows: [row()] }),
    lead: ({ added }) => added === 0 && note(say("already_there")),
    verb: say("add_verb"),
    done: (reply) => done(say("entry_added", { id: reply.ids[0] }), reply),
  });
}

export function correctDialog(lifetime, kind, entry, done) {
  const [form, reason] = [boxes(kind.columns, entry, ({ name }) => name in entry), reasonBox()];
  const difference = ([name, value]) => {
    const [was, now] = [entry[name], value].map((each) => cellValue(name, each) || "–");
    return make("p", {}, named(withUnit(name), `${was} → `), make("b", {}, now));
  };
  changeDialog(lifetime, {
    title: say("correct_entry", entry),
    content: [
      provenance(entry),
      folded(say("as_typed"), cellList(entry.cells)),
      form.element,
      labelled(say("reason_label"), reason),
    ],
    request: () => amendment(entry.id, "correct", { cells: form.changed(), reason: reason.value }),
    lead: () => [make("h3", {}, say("new_values")), Object.entries(form.changed()).map(difference)],
    verb: say("correct_verb"),
    done: (reply) => done(say("entry_corrected", { id: entry.id, successor: reply.ids[0] }), reply),
  });
}
