// No change to the record is made before its effect has been shown. One that makes any place look
// safer also needs a tick, and is shown again if the record has moved meanwhile.
import { call } from "../api.js";
import { button, checkbox, fill, folded, hint, make } from "../dom.js";
import { count, exactly } from "../figures.js";
import { say } from "../words.js";
import { answerText, cellList, kindName, originOf, placeText } from "./entry.js";
import { messageOf, note, tag, toneOf } from "./outcomes.js";

const FIRST_FEW = 5;
const REACH = ["metres_left", "allowed_to_m", "valid_to_depth_m", "valid_to_elevation_m"];

export const refusal = (error) => make("p", { className: "refusal", role: "alert" }, messageOf(error));

export const firstFew = (items, draw, shown = FIRST_FEW) => [
  items.slice(0, shown).map(draw),
  items.length > shown &&
    folded(say("and_more", { count: count(items.length - shown) }), items.slice(shown).map(draw)),
];

function state(found) {
  if (!found) return make("span", "tag plain", say("off_the_board"));
  const reach = REACH.filter((key) => toneOf(found.verdict) === "safe" && typeof found[key] === "number");
  const words = reach.map((key) => say(`reach_${key}`, { metres: exactly(found[key]) }));
  return make("span", {}, tag(found.verdict), " ", make("small", {}, words.join(say("semicolon"))));
}

const changeLine = ({ place, before, after }) =>
  make("div", "change", make("b", {}, placeText(place)), make("div", {}, state(before), " → ", state(after)));

function withdrawnEntry(entry) {
  const title = say(entry.is_replaced ? "entry_is_replaced" : "entry_is_voided", { id: entry.id });
  const facts = make("small", {}, `${kindName(entry.kind)} · ${originOf(entry)}`);
  const content =
    entry.kind === "answers"
      ? hint(answerText(entry.cells))
      : cellList(
          entry.cells,
          entry.reasons.map(({ header }) => header),
        );
  return make("div", "withdrawn", make("b", {}, title), " ", facts, content);
}

const part = (title, content, className = "") => make("section", className, make("h3", {}, title), content);

function effects({ changes, withdrawn, withdrawn_count: withdrawnCount, remembered }) {
  const [eased, others] = [true, false].map((side) => changes.filter(({ eases }) => eases === side));
  return [
    withdrawnCount > 0 &&
      part(say("review_withdrawn", { count: count(withdrawnCount) }), firstFew(withdrawn, withdrawnEntry, 3)),
    remembered.length > 0 &&
      part(
        say("review_remembered"),
        remembered.map((answer) => make("p", {}, answerText(answer))),
      ),
    others.length > 0 &&
      part(say("review_others", { count: count(others.length) }), firstFew(others, changeLine)),
    // These stand next to their tick, and none is folded away.
    eased.length > 0 &&
      part(say("review_eased", { count: count(eased.length) }), eased.map(changeLine), "eased"),
    changes.length === 0 && hint(say("review_no_change")),
  ];
}

// What the user agreed to. Other entries may come and go without touching it.
const agreed = ({ preview }) =>
  JSON.stringify(
    preview && [preview.changes.filter(({ eases }) => eases), preview.withdrawn.map(({ id }) => id)],
  );

// A button that acts once, and only when each of `conditions`, which are sentences, is ticked.
export function consent(conditions, verb, act) {
  const status = make("div", {});
  const labels = conditions.map((text) => checkbox(text, false, () => fill(status)));
  const confirm = button(verb, press, { className: "primary confirm" });

  async function press() {
    const unticked = labels.map((each) => each.control).find((box) => !box.checked);
    if (unticked) {
      fill(status, make("p", { className: "refusal", role: "alert" }, say("tick_first")));
      unticked.focus();
    } else if (!confirm.classList.contains("busy")) {
      confirm.classList.add("busy");
      fill(status);
      await act().catch((error) => fill(status, refusal(error)));
      confirm.classList.remove("busy");
    }
  }
  return make("div", "consent", labels, status, make("div", "actions", confirm));
}

// `lead(reply)` comes first, and `conditions(reply)` are further things to tick. With no
// `verb(reply)` there is nothing to confirm. `done` is given the reply to the real request.
export async function review({ request, signal, verb, done, lead = () => [], conditions = () => [] }) {
  const element = make("div", { className: "review", tabIndex: -1 });
  const tryOut = () => call({ ...request, query: [...request.query, ["dry_run", true]] }, { signal });

  function draw(reply, notice) {
    const { preview, warnings } = reply;
    const eases = preview?.changes.some((change) => change.eases);
    const toTick = [...conditions(reply), eases && say("tick_eased"), !preview && say("tick_unjudged")];

    async function act() {
      const latest = await tryOut();
      if (agreed(latest) !== agreed(reply)) return draw(latest, say("review_moved")).focus();
      return done(await call(request)); // not to be cancelled: it might be stored all the same
    }

    return fill(
      element,
      notice && note(notice),
      lead(reply),
      warnings.map(({ message }) => note(message)),
      verb(reply) && [preview && effects(preview), consent(toTick.filter(Boolean), verb(reply), act)],
    );
  }
  return draw(await tryOut());
}
