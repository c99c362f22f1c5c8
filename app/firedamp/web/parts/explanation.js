// Why the model gave its answer.
import { make, table } from "../dom.js";
import { chance, figure, quantity, range, withItsUnit } from "../figures.js";
import { nameOf, named, say, worded } from "../words.js";

const block = (title, rows) => rows.length > 0 && make("section", {}, make("h3", {}, title), table(rows));

// `target` is the field that is estimated, or nothing for a probability.
export function explanation({ imputed, explanation: why }, target, limits) {
  const shown = (value) => (target ? withItsUnit(target, figure(value, limits)) : chance(value));
  const parts = Object.entries(why.contributions).sort((a, b) => Math.abs(b[1]) - Math.abs(a[1]));
  const largest = Math.abs(parts[0]?.[1]) || 1;
  const contribution = ([name, part]) => {
    const size = target ? Math.abs(part).toFixed(2) : `${Math.abs(100 * part).toFixed(1)}%`;
    const sign = parseFloat(size) === 0 ? "" : part < 0 ? "−" : "+";
    const bar = make("div", {
      className: part < 0 ? "bar lowers" : "bar",
      style: `width: ${(50 * Math.abs(part)) / largest}%`,
    });
    return [nameOf(name), sign + size, bar];
  };
  const gap = ([name, { low, high }]) => [
    nameOf(name),
    `≈ ${quantity(name, imputed[name])}`,
    say("could_give", { range: range(shown(low), shown(high)) }),
  ];
  const outcome = (value) =>
    target ? shown(value) : named(nameOf("outburst"), quantity("outburst", value === 1));
  return make(
    "div",
    "explanation",
    block(say("filled_in"), Object.entries(why.missing).map(gap)),
    block(say("contributions", { value: shown(why.baseline) }), parts.map(contribution)),
    block(
      say("similar"),
      why.similar_cases.map((similar) => [worded(similar.case), outcome(similar.target)]),
    ),
  );
}
