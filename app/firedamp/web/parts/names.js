// Names that may mean one place. Danger under one holds the other back until the user says which.
import { button, hint, make } from "../dom.js";
import { listed, nameOf, say } from "../words.js";
import { longList } from "./long_list.js";

const MOST_SHOWN = 20;

// `unmatched` is the service's list of { column, name, other }.
export function nameChoices(unmatched, choices, changed) {
  const { same, distinct } = choices;
  const othersOf = new Map();
  for (const { column, name, other } of unmatched)
    othersOf.set(name, { column, others: [...(othersOf.get(name)?.others ?? []), other] });

  // Buttons rather than a list, in which an arrow key would already make a choice.
  const line = (text, ...buttons) => make("li", {}, make("span", {}, text), make("span", "actions", buttons));
  const act = (text, change) => button(text, () => changed(change));
  const question = ([name, { column, others }]) =>
    line(
      say("held_back_by", {
        column: nameOf(column),
        name,
        others: listed(others.map((text) => say("in_quotes", { text }))),
      }),
      others.map((other) => act(say("is_same_as", { other }), () => same.set(name, other))),
      act(say("is_distinct", { name }), () => distinct.add(name)),
    );
  const undo = (chosen, name) => act(say("automatic"), () => chosen.delete(name));
  const items = [
    ...[...othersOf].slice(0, MOST_SHOWN).map(question),
    ...[...same].map(([name, other]) => line(say("said_same", { name, other }), undo(same, name))),
    ...[...distinct].map((name) => line(say("said_distinct", { name }), undo(distinct, name))),
  ];
  const open = othersOf.size > 0 && make("span", "tag doubt", say("unsettled", { count: othersOf.size }));
  return longList(choices, [say("names_to_settle"), " ", open], items.length, [
    make("ul", "names", items),
    othersOf.size > MOST_SHOWN && hint(say("more_to_settle")),
  ]);
}
