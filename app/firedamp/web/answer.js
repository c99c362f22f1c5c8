// One location's answer.
import { banner, caution, chance, make, percent, table, tag } from "./dom.js";
import { label } from "./form.js";
import { say } from "./text.js";

const heading = (...words) => make("h3", {}, say(...words));

function estimate({ gas_content_m3_t: content, interval, limit }) {
  const share = (value) => `${(100 * value) / (1.3 * Math.max(interval.upper, limit.value))}%`;
  const mark = (className, left, width, text) => make("div", { className, style: `left: ${share(left)}; ${width ? `width: ${share(width)}` : ""}` }, text);
  return [
    make("div", {}, make("span", { className: "figure" }, `${content.toFixed(1)} m³/t`), say("interval", interval.lower.toFixed(1), interval.upper.toFixed(1))),
    make("div", { className: "scale" }, mark("span", interval.lower, interval.upper - interval.lower), mark("point", content), mark("limit", limit.value, 0, say("limit", limit.value))),
  ];
}

function verdict({ prediction, rules, measure_next: next }) {
  const limit = (rule, name) => (name in rule.limits ? ` (${say("limit", rule.limits[name])})` : "");
  const shown = (value) => (typeof value === "boolean" ? say(value ? "yes" : "no") : value);
  const values = (rule) => Object.entries(rule.values).map(([name, value]) => make("div", {}, `${label(name)}: ${shown(value)}${limit(rule, name)}`));
  return [
    prediction && make("p", {}, say("probability", chance(prediction.probability), chance(prediction.threshold))),
    next.length > 0 && [heading("measure_next"), make("ol", {}, next.map((name) => make("li", {}, label(name))))],
    heading("rules"),
    table(rules.map((rule) => [[make("div", {}, say(rule.id)), make("small", {}, rule.source)], tag(rule.status), values(rule)])),
  ].flat();
}

function reasons({ imputed, explanation }, outburst) {
  const shown = outburst ? percent : (value) => value.toFixed(2);
  const parts = Object.entries(explanation.contributions).sort((a, b) => Math.abs(b[1]) - Math.abs(a[1]));
  const bar = (part) => make("div", { className: part < 0 ? "bar lowers" : "bar", style: `width: ${50 * Math.abs(part / (parts[0][1] || 1))}%` });
  const gaps = Object.entries(explanation.missing).map(([name, { low, high }]) => [label(name), `≈ ${imputed[name]}`, say("could_give", shown(low), shown(high))]);
  const target = (value) => (outburst ? `${label("outburst")}: ${say(value ? "yes" : "no")}` : `${value} m³/t`);
  return [
    gaps.length > 0 && [heading("imputed"), table(gaps)],
    heading("contributions", shown(explanation.baseline)),
    table(parts.map(([name, part]) => [label(name), (part > 0 ? "+" : "") + shown(part), bar(part)])),
    heading("similar"),
    table(explanation.similar_cases.map((similar) => [similar.case, target(similar.target)])),
  ].flat();
}

export function answerView(reply) {
  const outburst = "verdict" in reply;
  return [
    banner(outburst ? reply.verdict : reply.limit.status),
    reply.warnings.map((warning) => caution(warning.message)),
    outburst ? verdict(reply) : estimate(reply),
    reply.explanation && reasons(reply, outburst),
  ].flat();
}
