// Why a location or a section got its verdict, in sentences.
import { lines, make } from "../dom.js";
import { named, reasonOf, say, worded } from "../words.js";
import { conditions, measurements } from "./rules.js";

function tripped(rule, pooled) {
  const joined = (texts) => texts.join(say("semicolon"));
  const limit =
    Object.keys(rule.limits).length > 0 &&
    named(say("trips_at"), joined(conditions(rule, pooled ? {} : rule.values)));
  return [make("b", {}, reasonOf(rule.id)), lines([joined(measurements(rule)), limit])];
}

// `own` has the caller's sentences for some codes. `pooled` values are the worst of several points.
export function reasonList({ reasons, rules = [], warnings }, { own = {}, pooled = false } = {}) {
  const explained = (code) => {
    const rule = rules.find(({ id }) => id === code);
    const messages = warnings
      .filter((warning) => warning.code === code)
      .map(({ message }) => worded(message));
    if (rule) return tripped(rule, pooled);
    return own[code] ?? (messages.length > 0 ? messages.join(" ") : reasonOf(code));
  };
  return (
    reasons.length > 0 &&
    make(
      "ul",
      "reasons",
      reasons.map((code) => make("li", {}, explained(code))),
    )
  );
}

export const otherWarnings = ({ reasons, warnings }) =>
  warnings.filter(({ code }) => !reasons.includes(code));
