// One location's answer: the verdict and its reason first, then the evidence.
import { make } from "../dom.js";
import { chance, figure, percent, quantity, range, withItsUnit } from "../figures.js";
import { listed, nameOf, named, say } from "../words.js";
import { explanation } from "./explanation.js";
import { banner, modelLine, toneOf, warningList } from "./outcomes.js";
import { otherWarnings, reasonList } from "./reasons.js";
import { rulesTable } from "./rules.js";
import { scale } from "./scale.js";

const paragraph = (text) => make("p", {}, text);
const heading = (key) => make("h3", {}, say(key));

function estimated({ answer, rules, applied_limits: applied }) {
  const {
    field,
    measured,
    trips_from: limit,
    clears_under: stricter,
  } = applied.find((each) => each.field in answer);
  const [estimate, limits] = [answer[field], [limit, stricter]];
  // The status speaks only of the estimated quantity, but any tripped rule is danger.
  const tripsAnotherRule = answer.limit.status !== "above" && rules.some((rule) => rule.status === "tripped");
  const status = tripsAnotherRule ? "danger" : answer.limit.status;
  const interval = estimate === null ? null : answer.interval;
  const inUnit = (value) => withItsUnit(field, figure(value, limits));
  const against = (key, which) => interval && say(key, { value: inUnit(estimate), limit: inUnit(which) });
  const why = reasonList({ ...answer, rules }, { own: { model_alarm: against("estimate_over", limit) } });
  const theLimit = say(stricter < limit ? "stricter_limit" : "the_limit", {
    limit: inUnit(limit),
    stricter: inUnit(stricter),
  });
  const figures = [
    interval && make("span", "figure", inUnit(estimate)),
    interval && named(say("interval"), range(figure(interval.lower, limits), inUnit(interval.upper))),
    measured !== null && make("b", {}, named(say("measured"), quantity(field, measured, limits))),
  ];
  return {
    lead: banner(
      status,
      toneOf(status) === "safe"
        ? paragraph(against("estimate_clears", stricter))
        : [why, toneOf(status) === "doubt" && paragraph(theLimit)],
    ),
    evidence: [
      make(
        "p",
        "figures",
        figures.filter(Boolean).map((part) => make("span", {}, part)),
      ),
      scale({ estimate, interval, measured, limit, stricter }),
    ],
    // Most rules have nothing to do with an estimate, so only those that were given a value are listed.
    rules: rules.filter(
      (rule) => rule.status !== "not_evaluated" || (rule.id.startsWith("regional") && field in rule.values),
    ),
    why: answer.explanation && explanation(answer, field, limits),
  };
}

function classified({ answer, rules }) {
  const { verdict, prediction, measure_next: next } = answer;
  const odds =
    prediction &&
    say("probability", {
      value: chance(prediction.probability, prediction.threshold),
      threshold: percent(prediction.threshold, prediction.probability),
    });
  const why =
    toneOf(verdict) === "safe"
      ? paragraph(say("point_clears"))
      : reasonList(answer, { own: { model_alarm: odds } });
  return {
    lead: banner(
      verdict,
      why,
      next.length > 0 && make("p", {}, make("b", {}, named(say("measure_next"), listed(next.map(nameOf))))),
    ),
    evidence: odds && !answer.reasons.includes("model_alarm") && paragraph(odds),
    rules,
    why: answer.explanation && explanation(answer),
  };
}

export function answerOf(reply, offer) {
  const { lead, evidence, rules, why } = "verdict" in reply.answer ? classified(reply) : estimated(reply);
  const warnings = otherWarnings(reply.answer);
  return [
    lead,
    modelLine(reply.answer.model, offer.name),
    evidence,
    warnings.length > 0 && [heading("also_note"), warningList(warnings)],
    rules.length > 0 && [heading("rules"), rulesTable(rules)],
    why,
  ];
}
