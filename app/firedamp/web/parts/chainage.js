// A face's steps drawn along its chainage. Positions are percentages, so that text keeps its size.
import { make, svg } from "../dom.js";
import { exactly } from "../figures.js";
import { nameOf, named, say, withUnit } from "../words.js";

// Each index, the rule that it trips, and the limits that it may be judged by.
const INDICES = {
  k1: ["face_k1", "k1", "wet_k1"],
  delta_h2_pa: ["face_delta_h2", "delta_h2_pa", "wet_delta_h2_pa"],
  q_l_min: ["face_q", "q_l_min"],
  cuttings_kg_m: ["face_cuttings", "cuttings_kg_m"],
  cuttings_l_m: ["face_cuttings", "cuttings_l_m"],
  cuttings: ["face_cuttings", "cuttings_kg_m", "cuttings_l_m"],
  r_index: ["face_r", "r_index"],
};
const [PLOT_HEIGHT, LANE_HEIGHT, MOST_TICKS] = [120, 26, 6];

export const limitsOf = (index, limits) => (INDICES[index] ?? []).slice(1).map((name) => limits[name]);

// The service says which rule tripped, as only it knows whether the coal was wet.
export function isOver(step, index, limits) {
  const [value, own] = [step.highest[index], limitsOf(index, limits)];
  return value >= Math.max(...own) || (value >= Math.min(...own) && step.reasons.includes(INDICES[index][0]));
}

// Gives each step `at`, its position, and `overFrom` if it was driven to there beyond its allowance.
// With no chainages, positions are the metres driven since the first step.
export function placed(steps) {
  const sums = [];
  for (const step of steps) sums.push((sums.at(-1) ?? 0) + (step.driven_m ?? 0));
  const first = steps.findIndex((step) => step.chainage_m !== null);
  const offset = first < 0 ? 0 : steps[first].chainage_m - sums[first];
  const at = (index) => steps[index].chainage_m ?? sums[index] + offset;
  return steps.map((step, index) => {
    const from = at(Math.max(0, index - 1));
    const isTooFar = step.reasons.includes("advanced_too_far") && at(index) > from;
    const overFrom = isTooFar ? Math.min(at(index), from + (steps[index - 1].allowed_m ?? 0)) : null;
    return { ...step, at: at(index), from, overFrom };
  });
}

const reachOf = (step) => (step.stage === "measure" ? step.holes_reach_m : step.allowed_m) ?? 0;

function axisOf(steps) {
  const low = Math.min(...steps.map((step) => Math.min(step.at, step.from)));
  const high = Math.max(low + 10, ...steps.map((step) => Math.max(step.from, step.at + reachOf(step))));
  const rough = (high - low) / MOST_TICKS;
  const every = [1, 2, 5, 10]
    .map((each) => each * 10 ** Math.floor(Math.log10(rough)))
    .find((each) => each >= rough);
  const ticks = [];
  for (let tick = Math.ceil(low / every) * every; tick <= high; tick += every) ticks.push(tick);
  const share = (length) => (92 * length) / (high - low);
  return { ticks, x: (at) => `${4 + share(at - low)}%`, width: (length) => `${share(length)}%` };
}

function strip(title, height, axis, ...marks) {
  const grid = axis.ticks.map((tick) =>
    svg("line", { class: "grid", x1: axis.x(tick), x2: axis.x(tick), y2: height }),
  );
  return make("div", "strip", make("b", {}, title), svg("svg", { height, "aria-hidden": true }, grid, marks));
}

function plot(index, steps, limits, axis) {
  const tests = steps.filter((step) => index in step.highest);
  const top = 1.2 * Math.max(...limitsOf(index, limits), ...tests.map((step) => step.highest[index]));
  const y = (value) => PLOT_HEIGHT - (PLOT_HEIGHT * Math.max(0, value)) / top;
  const names = INDICES[index].slice(1);
  const line = (name, at) =>
    svg("line", {
      class: at ? "limit other" : "limit",
      x2: "100%",
      y1: y(limits[name]),
      y2: y(limits[name]),
    });
  const key = (name, at) =>
    make(
      "small",
      at ? "legend of-other" : "legend of-limit",
      named(at ? nameOf(name) : say("history_limit"), limits[name]),
    );
  const centre = (step) => [axis.x(step.at), y(step.highest[index])];
  const joins = tests.slice(1).map((step, at) => {
    const [[x1, y1], [x2, y2]] = [centre(tests[at]), centre(step)];
    return svg("line", { class: "join", x1, y1, x2, y2 });
  });
  const point = (step) => {
    const [[x, cy], over] = [centre(step), isOver(step, index, limits)];
    const value = exactly(step.highest[index], limitsOf(index, limits));
    return [
      svg(
        "circle",
        { class: `${step.stage} ${over ? "over" : ""}`, cx: x, cy, r: 5 },
        svg("title", {}, value),
      ),
      over && svg("text", { class: "over", x, y: cy - 8 }, `▲ ${value}`),
    ];
  };
  return strip(
    [withUnit(index), names.map(key)],
    PLOT_HEIGHT,
    axis,
    names.map(line),
    joins,
    tests.map(point),
  );
}

// Bars overlap by design, so they take turns on two lines.
function bars(className, spans, axis, lines = 2) {
  const height = (LANE_HEIGHT - 4) / lines;
  return spans.map(([from, to], at) =>
    svg("rect", {
      class: className,
      x: axis.x(Math.min(from, to)),
      width: axis.width(Math.abs(to - from)),
      y: 2 + (at % lines) * height,
      height: height - 1,
    }),
  );
}

export function chainageChart(steps, limits) {
  const axis = axisOf(steps);
  const lane = (title, ...marks) => strip(title, LANE_HEIGHT, axis, marks);
  const reaches = (wanted) =>
    steps
      .filter((step) => wanted(step) && reachOf(step) > 0)
      .map((step) => [step.at, step.at + reachOf(step)]);
  const measures = reaches((step) => step.stage === "measure");
  const allowed = reaches((step) => step.stage === "prediction" || step.stage === "check");
  const driven = steps.map((step) => [step.from, step.at]);
  const tooFar = steps.filter((step) => step.overFrom !== null).map((step) => [step.overFrom, step.at]);
  const indices = Object.keys(INDICES).filter((index) => steps.some((step) => index in step.highest));
  const ticks = axis.ticks.map((tick) => svg("text", { x: axis.x(tick), y: 14 }, exactly(tick)));
  const hasChainage = steps.some((step) => step.chainage_m !== null);
  return make(
    "figure",
    "chainage",
    make(
      "figcaption",
      {},
      make("small", "legend of-prediction", say("stage_prediction")),
      make("small", "legend of-check", say("stage_check")),
      make("small", {}, say("history_highest")),
    ),
    indices.map((index) => plot(index, steps, limits, axis)),
    measures.length > 0 && lane(say("history_measures"), bars("measure", measures, axis)),
    lane(say("history_allowed"), bars("allowed", allowed, axis)),
    lane(
      [
        say("history_driven"),
        tooFar.length > 0 && make("small", "legend of-too-far", say("history_too_far")),
      ],
      bars("driven", driven, axis, 1),
      bars("too-far", tooFar, axis, 1),
    ),
    svg("svg", { class: "axis", height: 20, "aria-hidden": true }, ticks),
    make("p", "hint axis-name", hasChainage ? withUnit("chainage_m") : say("history_no_chainage")),
  );
}
