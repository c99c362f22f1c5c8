// From a draft to the record: tried first, and then sent so that it can be stored only once.
import { QUICK_SECONDS, call } from "../api.js";
import { mineTime, user } from "../user.js";
import { reasonOf, say, worded } from "../words.js";
import { Draft, INDICES, boxId, hasGrid } from "./drafts.js";
import { RECORD, namesOf, readHistory, underLimits } from "./sources.js";

const STORING_SECONDS = 30;
const NOT_NUMBERS = [
  "stage",
  "date",
  "remark",
  "wet",
  "face_type",
  "inclined",
  "first_cycle",
  "precursor",
  "structural_zone",
];
// A prediction that lacks one of these may be made again under the same cycle number.
const INCOMPLETE = ["holes_lacking", "incomplete_method", "hole_too_short", "layout_unstated"];
// What is more often a slip in typing than a fact. Only an engineer could take it back.
const SLIPS = [...INCOMPLETE, "wet_unknown", "chainage_unclear", "check_too_deep"];

// Why a draft was not stored: `faults` are each a message and perhaps the id of its box.
export class Held extends Error {
  constructor(faults, { mayInsist = false } = {}) {
    super();
    Object.assign(this, { faults, mayInsist });
  }
}

// What the record would take for a blank, or for nothing at all.
function omissions(draft, before) {
  const { stage, rows, typedBoxes } = draft;
  const lacks = (name) => !typedBoxes.includes(name) && { box: boxId(name), message: say("shift_required") };
  const unnumbered = ({ cells, boxOf }) =>
    Object.entries(cells)
      .filter(([name, text]) => !NOT_NUMBERS.includes(name) && !/\p{Nd}/u.test(text))
      .map(([name, text]) => ({ box: boxOf(name), message: say("shift_no_number", { text }) }));
  const undepthed = ({ cells, boxOf }) =>
    !cells.hole_depth_m && { box: boxOf("hole_depth_m"), message: say("shift_required") };
  const hasChainage = typeof before?.face.chainage_m === "number";
  return [
    rows.flatMap(unnumbered),
    rows.filter(({ cells }) => cells.hole || stage === "measure").map(undepthed),
    stage === "prediction" && hasChainage && lacks("chainage_m"),
    stage === "advance" && lacks("advance_m"),
  ]
    .flat()
    .filter(Boolean);
}

// The record passes over a zero beside a hole's other readings, and "0." may be half of 0.6.
function zeros({ rows }) {
  const isZero = (text) => /^[^1-9]*0[^1-9]*$/.test(text?.normalize("NFKC") ?? "");
  return rows.flatMap(({ cells, boxOf }) =>
    INDICES.filter((index) => isZero(cells[index])).map((index) => ({
      box: boxOf(index),
      message: say("shift_zero", { text: cells[index] }),
    })),
  );
}

function cycleFor(stage, steps) {
  const last = steps.findLast(({ cycle }) => cycle !== null);
  if (!last) return stage === "prediction" && !steps.some((step) => step.stage === stage) ? 1 : undefined;
  const isRedone = last.stage === "prediction" && last.reasons.some((code) => INCOMPLETE.includes(code));
  return stage === "prediction" && !isRedone ? last.cycle + 1 : last.cycle;
}

const post = (rows, { query = [], headers, signal, seconds }) =>
  call(
    { path: "record/face", query: [...underLimits(), ...query], body: JSON.stringify({ rows }), headers },
    { signal, seconds },
  );

// A reply also has the faces whose names are like this one's.
export function faceIn({ faces }, row) {
  const isOwn = ({ face }) => String(namesOf(face)) === String(namesOf(row));
  return faces.find(isOwn) ?? (faces.length === 1 ? faces[0] : undefined);
}

// A remark that was not understood is no typo: it is meant to reach the engineer.
function typos(draft, { ids, pending }) {
  const rows = draft.rows;
  return pending.flatMap(({ id, reasons }) =>
    reasons
      .filter(({ header }) => header !== "remark")
      .map(({ header, message }) => ({
        box: rows[ids.indexOf(id)]?.boxOf(header),
        message: worded(message),
      })),
  );
}

function slips(draft, face) {
  if (!face || face.next_step === "advance" || draft.stage === "advance" || draft.stage === "sign") return [];
  const sentence = (code) => face.warnings.find((warning) => warning.code === code)?.message;
  const codes = [...face.reasons, ...face.warnings.map(({ code }) => code)];
  const boxes = { wet_unknown: "wet", chainage_unclear: "chainage_m", layout_unstated: "face_type" };
  return SLIPS.filter((code) => codes.includes(code)).map((code) => ({
    box: boxes[code] && boxId(boxes[code]),
    message: worded(sentence(code) ?? reasonOf(code)),
  }));
}

// The rows to send, once a dry run has found nothing to hold them for.
async function tried(draft, { insists, signal }) {
  const before = await readHistory(RECORD, draft.face, signal);
  const [names, steps] = [Object.fromEntries(namesOf(before?.face.face ?? draft.face)), before?.steps ?? []];
  const isLater = ({ date }) => /^\d{4}-/.test(date) && date.slice(0, 16) > draft.boxes.date;
  const cycle = cycleFor(
    draft.stage,
    steps.filter((step) => !isLater(step)),
  );
  const rows = draft.rows.map(({ cells }) => ({ ...names, cycle, ...cells }));
  const trial = await post(rows, { query: [["dry_run", "true"]], signal, seconds: QUICK_SECONDS });
  const face = faceIn(trial, names);

  // New danger is never kept from the control room, whatever else is wrong with the entry.
  const knownDangers = before?.face.verdict === "danger" ? before.face.reasons : [];
  if (face?.verdict === "danger" && face.reasons.some((code) => !knownDangers.includes(code))) return rows;

  const omitted = omissions(draft, before);
  const mistyped = typos(draft, trial).filter(({ box }) => !omitted.some((each) => each.box === box));
  if (omitted.length > 0) throw new Held([...omitted, ...mistyped]);
  // Under a mistyped date, a dangerous test would pass for one that was dealt with long ago.
  const later = steps.findLast(isLater);
  const doubts = [
    ...(later ? [{ box: boxId("date"), message: say("shift_backdated", later) }] : []),
    ...zeros(draft),
    ...(mistyped.length > 0 ? mistyped : slips(draft, face)),
  ];
  if (doubts.length > 0 && !insists) throw new Held(doubts, { mayInsist: true });
  return rows;
}

// Readies `draft.sent`, or throws why not. Nothing is stored by this.
export async function prepare(draft, options) {
  if (hasGrid(draft.stage) && draft.typedIndices.length === 0 && !draft.hasSign)
    throw new Held([{ message: say("shift_no_readings") }]);
  if (draft.stage === "sign" && !draft.hasSign) throw new Held([{ message: say("shift_no_sign") }]);
  // The time is that of the first try, however long the connection then takes.
  const isOfNow = !draft.boxes.date;
  if (isOfNow) draft.boxes.date = mineTime().slice(0, 16);
  draft.save();
  try {
    const rows = await tried(draft, options);
    // `randomUUID` needs https, which a mine's network seldom has.
    draft.sent = { key: crypto.getRandomValues(new Uint32Array(4)).join("-"), by: user.name, rows };
  } catch (error) {
    if (isOfNow && error instanceof Held) delete draft.boxes.date;
    throw error;
  } finally {
    draft.save();
  }
}

// Sends `draft.sent`, for the first time or again. The draft is gone once this returns.
export async function send(draft, signal) {
  const { key, by, rows } = draft.sent;
  // An Idempotency-Key is its sender's own. With none, the record knows the rows by what they say.
  const headers = by === user.name ? { "Idempotency-Key": key } : {};
  try {
    const reply = await post(rows, { headers, signal, seconds: STORING_SECONDS });
    if (new Draft(draft.face).sent?.key === key) draft.discard(); // or another tab has moved on
    return reply;
  } catch (error) {
    // Only a refusal of the rows themselves shows that no earlier try stored them.
    if ([400, 413, 422].includes(error.status)) {
      draft.sent = null;
      draft.save();
    }
    throw error;
  }
}
