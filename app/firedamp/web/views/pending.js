// The entries that could not be read or placed, and that hold their places until they are settled.
import { call } from "../api.js";
import { button, hint, make } from "../dom.js";
import { count } from "../figures.js";
import { receipt, voidDialog } from "../parts/dialog.js";
import {
  alike,
  cellList,
  kindName,
  linkTo,
  originOf,
  placeText,
  reasonsOf,
  toRecord,
} from "../parts/entry.js";
import { note } from "../parts/outcomes.js";
import { panel } from "../parts/panel.js";
import { recordView } from "../parts/record_view.js";
import { firstFew } from "../parts/review.js";
import { settleDialog } from "../parts/settling.js";
import { say } from "../words.js";

const GROUPS_SHOWN = 20;

const isHeldByName = ({ reasons }) => reasons.includes("unmatched_name");

function build(lifetime) {
  const [result, done] = [panel(lifetime), receipt(() => result.run(load))];

  function card(group) {
    const [first] = group;
    const voiding = (text, some) =>
      button(text, () =>
        voidDialog(
          lifetime,
          some.map(({ id }) => id),
          done.show,
        ),
      );
    return make(
      "article",
      { className: "waiting", "data-entry": first.id },
      make("h3", {}, `${kindName(first.kind)} · ${placeText(first.place)}`),
      hint(`${say("entry_number", first)} · ${originOf(first)}`),
      reasonsOf(first),
      cellList(
        first.cells,
        first.reasons.map(({ header }) => header),
      ),
      group.length > 1 && hint(say("alike_follow", { count: count(group.length - 1) })),
      make(
        "div",
        "actions",
        button(say("open_pending"), () => settleDialog(lifetime, first, done.show), { className: "primary" }),
        voiding(say("void_this"), [first]),
        group.length > 1 && voiding(say("void_alike", { count: count(group.length) }), group),
      ),
    );
  }

  async function load(signal) {
    const board = await call(toRecord("board"), { signal });
    const { pending, pending_count: total } = board;
    const held = [...board.faces, ...board.sections, ...board.units].filter(isHeldByName).length;
    return [
      make("h2", {}, total > 0 ? say("pending_title", { count: count(total) }) : say("pending_none")),
      held > 0 &&
        note([say("held_by_names", { count: count(held) }), " ", linkTo("places", say("go_places"))]),
      total > 0 ? hint(say("pending_advice")) : make("p", "next-steps", linkTo("import", say("go_import"))),
      total > pending.length && hint(say("pending_first", { count: count(pending.length) })),
      firstFew(alike(pending), card, GROUPS_SHOWN),
    ];
  }

  result.run(load);
  return [done.element, make("div", "card", result.element)];
}

export const pending = recordView(build);
