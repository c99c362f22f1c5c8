// What in a draft is more often a slip of the finger than a fact. Each is a box and a message.
import { say } from "../words.js";
import { limitsOf } from "./chainage.js";
import { INDICES, RESIDUALS, boxId, cellId, hasGrid, isTyped, readingsOf, suggestedDepth } from "./drafts.js";
import { indexName } from "./hole_grid.js";

// Our own bounds, which only prompt a question. Under these, a value looks like a K1 in the wrong box,
// or a content like a pressure.
const LEAST = { hole_depth_m: 1, cuttings_kg_m: 1, cuttings_l_m: 1, delta_h2_pa: 10, residual_content_m3_t: 2 };
const LEAST_FRACTIONAL_ANGLE = 5;
const USUAL_DEPTH_M = { prediction: 15, check: 20, measure: 30 };
const BEYOND_THE_LAST = 1.5; // times the reach of the face's last such holes
const LONGEST_STEP_M = 4;
const DESORPTION = ["k1", "delta_h2_pa"];
const DESORPTION_STEP_M = 2; // article 90

// Roughly, and NaN if there is none. Only the service's reading of a box gives a verdict.
const numberIn = (text = "") =>
  Number(
    text
      .normalize("NFKC")
      .replace(/[,。]/, ".")
      .match(/-?\d*\.?\d+/)?.[0],
  );

export function statesDanger({ boxes, holes }, limits = {}) {
  const isOver = (row) => (index) => numberIn(row[index]) >= Math.max(...limitsOf(index, limits));
  return Boolean(boxes.precursor) || holes.some(({ rows }) => rows.some((row) => INDICES.some(isOver(row))));
}

export const mayShowDanger = (draft, history) =>
  !history ||
  draft.hasSign ||
  draft.hasResidual ||
  statesDanger(draft, history.limits) ||
  numberIn(draft.boxes.advance_m) > (history.face.metres_left ?? Infinity);

// The record passes over a zero beside a hole's other readings, and "0." may be half of 0.6.
function smallValues(names, row, boxOf) {
  return names.map((name) => {
    const [text, value] = [row[name], numberIn(row[name])];
    if (value === 0) return { box: boxOf(name), message: say("shift_zero", { text }) };
    return value < LEAST[name] && { box: boxOf(name), message: say("shift_too_small", { text }) };
  });
}

// Cuttings may be read alone between two desorption readings, if every hole has it so.
function isBetweenReadings(holes, row, index) {
  const depth = numberIn(row.hole_depth_m);
  const away = (other) => Math.abs(numberIn(other.hole_depth_m) - depth);
  const hasItSo = ({ rows }) =>
    rows.some((other) => away(other) === 0 && String(readingsOf(other)) === String(readingsOf(row))) &&
    rows.some((other) => away(other) < DESORPTION_STEP_M && isTyped(other[index]));
  const drilled = holes.filter(({ rows }) => rows.some((other) => readingsOf(other).length > 0));
  return DESORPTION.includes(index) && drilled.every(hasItSo);
}

function emptyBoxes({ indices, holes }, row, boxOf) {
  if (readingsOf(row).length === 0) return [];
  return indices
    .filter((index) => !isTyped(row[index]) && !isBetweenReadings(holes, row, index))
    .map((index) => ({ box: boxOf(index), message: say("shift_part_line", { name: indexName(index) }) }));
}

const isSuggested = (row, line) => row.hole_depth_m === suggestedDepth(line);

function depthDoubt(rows, line, deepest) {
  const counts = (row, at) => readingsOf(row).length > 0 || !isSuggested(row, at);
  if (!counts(rows[line], line)) return false;
  const [text, earlier] = [rows[line].hole_depth_m, rows.slice(0, line)];
  const [depth, above] = [numberIn(text), earlier.at(-1)?.hole_depth_m];
  if (depth > deepest) return say("shift_too_deep", { text });
  if (depth - numberIn(above) > LONGEST_STEP_M) return say("shift_depth_jumps", { text, above });
  const before = earlier.findLast(counts)?.hole_depth_m;
  return depth <= numberIn(before) && say("shift_depth_order", { text, above: before });
}

function ofHole(draft, at, deepest) {
  const { angle, rows } = draft.holes[at];
  const degrees = Math.abs(numberIn(angle));
  const ofLine = (row, line) => {
    const boxOf = (name) => cellId(at, line, name);
    const message = depthDoubt(rows, line, deepest);
    return [
      message && { box: boxOf("hole_depth_m"), message },
      smallValues(["hole_depth_m", ...INDICES], row, boxOf),
      emptyBoxes(draft, row, boxOf),
    ];
  };
  const isOdd = degrees < LEAST_FRACTIONAL_ANGLE && !Number.isInteger(degrees);
  const odd = { box: cellId(at, 0, "hole_angle_deg"), message: say("shift_too_small", { text: angle }) };
  return [isOdd && odd, rows.map(ofLine)];
}

// `history` is the face's, if it has one. A cross-cut's holes have no usual depth, and allow no metres.
export function typingSlips(draft, history) {
  const last = history?.steps.findLast(({ stage }) => stage === draft.stage)?.holes_reach_m ?? 0;
  const isCrosscut = history?.face_type === "crosscut";
  const deepest = isCrosscut ? Infinity : Math.max(USUAL_DEPTH_M[draft.stage], BEYOND_THE_LAST * last);
  const text = draft.boxes.hole_depth_m;
  return [
    hasGrid(draft.stage) && draft.holes.map((_, at) => ofHole(draft, at, deepest)),
    smallValues(RESIDUALS, draft.boxes, boxId),
    numberIn(text) > deepest && { box: boxId("hole_depth_m"), message: say("shift_too_deep", { text }) },
  ]
    .flat(Infinity)
    .filter(Boolean);
}
