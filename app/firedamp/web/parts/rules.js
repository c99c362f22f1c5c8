// The statutory rules: what was measured, and what would trip each.
import { lines, make } from "../dom.js";
import { quantity } from "../figures.js";
import { isDangerousWhenLow, nameOf, named, reasonOf, say } from "../words.js";
import { tag } from "./outcomes.js";

// A limit, the stricter one that may take its place, and the yes-or-no field that decides which.
const ALTERNATIVES = [
  ["gas_content_m3_t", "structural_gas_content_m3_t", "structural_zone"],
  ["k1", "wet_k1", "wet"],
  ["delta_h2_pa", "wet_delta_h2_pa", "wet"],
];

function bands({ firmness_at_most: firmness, gas_pressure_mpa_from: pressures }) {
  return pressures.map((from, at) =>
    say(firmness[at] ? "band" : "last_band", {
      pressure: quantity("gas_pressure_mpa", from),
      firmness: firmness[at],
    }),
  );
}

// Without the limits that do not apply, given what was `stated` at one point.
export function conditions({ limits }, stated = {}) {
  if (limits.firmness_at_most) return bands(limits);
  const inapplicable = ALTERNATIVES.filter(([, , flag]) => flag in stated).map(([usual, stricter, flag]) =>
    stated[flag] ? usual : stricter,
  );
  const applying = Object.entries(limits).filter(([name]) => !inapplicable.includes(name));
  const worded = applying.map(([name, limit]) =>
    say(isDangerousWhenLow(name) ? "or_less" : "or_more", {
      name: nameOf(name),
      limit: quantity(name, limit),
    }),
  );
  return worded.length > 0 ? worded : [say("any_stated")];
}

export function measurements({ values, limits }) {
  const near = Object.values(limits).flat().filter(Boolean);
  return Object.entries(values).map(([name, value]) => named(nameOf(name), quantity(name, value, near)));
}

// "Not measured" would be wrong beside a value, such as one that lies between two limits.
const finding = (rule) =>
  rule.status === "not_evaluated" && measurements(rule).length > 0
    ? tag(rule.status, say("undecided"))
    : tag(rule.status);

// `pooled` values are the worst of several points, so they do not tell which limit applied to each.
export function rulesTable(rules, { pooled = false } = {}) {
  const judged = rules.some((rule) => rule.status);
  const columns = [
    [
      say("rule"),
      (rule) => [make("b", {}, say(`rule_${rule.id}`) ?? reasonOf(rule.id)), make("small", {}, rule.source)],
    ],
    judged && [say("finding"), finding],
    judged && [say(pooled ? "worst_measured" : "measured"), (rule) => lines(measurements(rule))],
    [say("trips_at"), (rule) => lines(conditions(rule, pooled ? {} : rule.values))],
  ].filter(Boolean);
  const row = (rule) =>
    make(
      "tr",
      {},
      columns.map(([title, cell]) => make("td", { "data-title": title }, cell(rule))),
    );
  const trippedFirst = [...rules].sort((a, b) => (b.status === "tripped") - (a.status === "tripped"));
  return make(
    "table",
    "rules",
    make(
      "thead",
      {},
      make(
        "tr",
        {},
        columns.map(([title]) => make("th", {}, title)),
      ),
    ),
    make("tbody", {}, trippedFirst.map(row)),
  );
}
