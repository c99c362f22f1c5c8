// Names that may be one place, and the list of places.
import { call } from "../api.js";
import { button, hint, make, select } from "../dom.js";
import { count } from "../figures.js";
import { changeDialog, labelled, receipt } from "../parts/dialog.js";
import { kindName, toRecord } from "../parts/entry.js";
import { entryList } from "../parts/entry_list.js";
import { panel } from "../parts/panel.js";
import { recordView } from "../parts/record_view.js";
import { firstFew } from "../parts/review.js";
import { listed, nameOf, say } from "../words.js";

const NAMES_SHOWN = 10;
const OWN_PLACE = "\n"; // no place is called this

function build(lifetime, query) {
  const doubts = panel(lifetime);
  doubts.element.id = "doubtful-names";
  const done = receipt(() => {
    doubts.run(load);
    list.reload();
  });
  const list = entryList({ name: "places", lifetime, query, done: done.show });

  // The answer is a row of the list of places, and is undone by voiding that.
  function settle({ of, name, may_be: likely, distinct }, names) {
    const others = names.filter((each) => each.of === of && each.name !== name).map((each) => each.name);
    const spellings = [...new Set([...likely, ...others])].map((other) => [
      other,
      say("spelling_is_same", { other }),
    ]);
    const answer = select([["", say("choose")], [OWN_PLACE, say("spelling_is_own")], ...spellings], "", {
      name: "same",
      required: true,
    });
    const row = () =>
      answer.value === OWN_PLACE ? { [of]: name, distinct } : { [of]: answer.value, aliases: name };
    changeDialog(lifetime, {
      title: `${nameOf(of)} ${name}`,
      content: [labelled(say("spelling_question", { name }), answer), hint(say("spelling_advice"))],
      request: () => toRecord("record/places", [], { rows: [row()] }),
      verb: say("settle_verb"),
      done: (reply) => done.show(say("spelling_settled", { name }), reply),
    });
  }

  async function load(signal) {
    const { names } = await call(toRecord("record/names"), { signal });
    const open = names.filter(({ may_be: others }) => others.length > 0);
    const line = (each) =>
      make(
        "div",
        { className: "name-in-doubt", "data-name": each.name },
        make(
          "div",
          {},
          make("b", {}, `${nameOf(each.of)} ${each.name}`),
          " ",
          make("small", {}, listed(each.kinds.map(kindName))),
          make("div", {}, say("spelling_may_be", { others: listed(each.may_be) })),
        ),
        button(say("open_pending"), () => settle(each, names), {
          "aria-label": `${say("open_pending")} ${each.name}`,
        }),
      );
    if (open.length === 0) return [make("h2", {}, say("names_none")), hint(say("names_rule"))];
    return [
      make("h2", {}, say("names_title", { count: count(open.length) })),
      hint(say("names_rule")),
      firstFew(open, line, NAMES_SHOWN),
    ];
  }

  doubts.run(load);
  return [
    done.element,
    make("div", "card", doubts.element),
    make("div", "card", make("h2", {}, say("places_title")), hint(say("places_advice")), list.element),
  ];
}

export const places = recordView(build);
