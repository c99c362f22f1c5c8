// A face, a section or a unit as it stands now. Nothing is green unless it is known to hold.
import { make } from "../dom.js";
import { mineTime } from "../user.js";
import { label, reasonOf, say, worded } from "../words.js";
import { hasDraft } from "./drafts.js";
import { tag, toneOf } from "./outcomes.js";
import { groundOf } from "./sources.js";

const WORST_FIRST = ["danger", "doubt", "safe"];
// In the record, whatever was not understood is a pending entry.
const UNREAD = ["unread_danger", "history_unread"];

const reasonIn = (code) => (UNREAD.includes(code) ? say("entry_waits") : reasonOf(code));

// As on the forms: a prediction is the least that any held face needs, and may not be what frees it.
export function nextStepOf({ next_step: step, reasons }) {
  const remedies = step === "predict" ? reasons.map((code) => label("remedy", code)).filter(Boolean) : [];
  return [...new Set(remedies)].join(" · ") || label("step", step);
}

// To the centimetre, as the service gives them.
export const metres = (value) => say("metres", { metres: Number(value.toFixed(2)) });

// `withheld` is the word for a clearance that cannot be shown. Danger stands until it is ended.
export function shownAs({ verdict }, withheld) {
  const isWithheld = Boolean(withheld) && toneOf(verdict) === "safe";
  return isWithheld
    ? { tone: "plain", tag: make("span", "tag plain", `? ${withheld}`), isWithheld }
    : { tone: toneOf(verdict), tag: tag(verdict), isWithheld };
}

export function withheldFor(watch, face) {
  if (watch.lost) return say("not_known");
  return face && hasDraft(face) ? say("not_stored") : undefined;
}

export function worstFirst(results) {
  const rank = ({ verdict }) => WORST_FIRST.indexOf(toneOf(verdict));
  return [...results].sort((a, b) => rank(a) - rank(b) || (a.metres_left ?? 0) - (b.metres_left ?? 0));
}

// The metres, or what to do.
function orderFor(face, isWithheld) {
  if (isWithheld) return say("do_not_advance");
  if (toneOf(face.verdict) !== "safe") return nextStepOf(face);
  return face.metres_left === null
    ? label("step", "advance")
    : say("may_advance", { metres: metres(face.metres_left) });
}

// A line may break between these, and not within a date or before a unit.
const phrases = (texts) =>
  make(
    "small",
    "phrases",
    texts.filter(Boolean).map((text) => make("span", {}, text)),
  );

function positionOf({ chainage_m: at, allowed_to_m: to, last_test: test }, isWithheld) {
  return [
    at !== null && say("stands_at", { metres: metres(at) }),
    at !== null && to !== null && to !== at && !isWithheld && say("allowed_to", { metres: metres(to) }),
    test?.date && say("last_tested", { date: test.date }),
  ];
}

export const reasonsOf = ({ reasons }) => [...new Set(reasons.map(reasonIn))].join(" · ");

// Of a clearance, these are what a reader must know beside it.
const cautionsOf = ({ warnings }) => reasonsOf({ reasons: [...new Set(warnings.map(({ code }) => code))] });

// `own` is "face", "section" or "unit". With `href`, the tile is a link.
export function tile(result, own, { withheld, href, mark, order, facts }) {
  const { tone, tag: verdict, isWithheld } = shownAs(result, withheld);
  const place = result[own];
  return make(
    href ? "a" : "div",
    { className: `tile ${tone}`, ...(href && { href, id: `tile ${href}` }) },
    make("div", "heading", make("h3", {}, place[own] ?? say("not_stated")), verdict),
    make("small", "ground", groundOf(place, own), mark && make("b", "synthetic", mark)),
    order && make("p", "order", order(result, isWithheld)),
    make("p", "why", reasonsOf(result) || cautionsOf(result)),
    phrases(facts(result, isWithheld)),
  );
}

export const faceTile = (face, options) =>
  tile(face, "face", { order: orderFor, facts: positionOf, ...options });

// One face in full, with every sentence that the service has about it.
export function faceBanner(face, withheld) {
  const { tone, tag: verdict, isWithheld } = shownAs(face, withheld);
  const explained = new Set(face.warnings.map(({ code }) => code));
  const reasons = face.reasons.filter((code) => !explained.has(code)).map(reasonIn);
  const sentence = ({ code, message }) => (UNREAD.includes(code) ? reasonIn(code) : worded(message));
  const said = isWithheld ? [] : [...new Set([...reasons, ...face.warnings.map(sentence)])];
  return make(
    "div",
    `banner state ${tone}`,
    make("p", {}, verdict, " ", tone !== "safe" && !isWithheld && make("b", {}, say("do_not_advance"))),
    make("p", "order", orderFor(face, isWithheld)),
    phrases(positionOf(face, isWithheld)),
    said.length > 0 &&
      make(
        "ul",
        "reasons",
        said.map((text) => make("li", {}, text)),
      ),
  );
}

export const timeOfDay = (time) => mineTime(time).slice(11);

export const lostBanner = ({ lost, lacksLimits, heardAt }) =>
  lost &&
  make(
    "div",
    "lost",
    make("strong", {}, `✕ ${say(lacksLimits ? "limits_gone_title" : "lost_title")}`),
    make(
      "p",
      {},
      lost,
      " ",
      heardAt && say("lost_since", { time: mineTime(heardAt) }),
      " ",
      !lacksLimits && say("lost_advice"),
    ),
  );

export const sampleBanner = () => make("p", "note sample-note", say("sample_notice"));
