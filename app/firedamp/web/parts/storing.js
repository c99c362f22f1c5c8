// From a draft to the record: tried first, and then sent so that it can be stored only once.
import { QUICK_SECONDS, call } from "../api.js";
import { mayActAs, mineTime, user } from "../user.js";
import { reasonOf, say, worded } from "../words.js";
import { Draft, boxId, hasGrid } from "./drafts.js";
import { statesDanger, typingSlips } from "./slips.js";
import { assumedKind, namesOf, readFace, underLimits } from "./sources.js";

const STORING_SECONDS = 30;
const CLOCKS_DIFFER_MS = 60_000;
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
// `answers` are those that would store it: "insist", "precursor", "no_precursor", "latest" or "late".
export class Held extends Error {
  constructor(faults, answers = []) {
    super();
    Object.assign(this, { faults, answers });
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
// Nor is a check with no residual.
function typos(draft, { ids, pending }) {
  const rows = draft.rows;
  return pending.flatMap(({ id, reasons }) =>
    reasons
      .filter(({ code, header }) => header !== "remark" && code !== "unmeasured_check")
      .map(({ header, message }) => ({
        box: rows[ids.indexOf(id)]?.boxOf(header),
        message: worded(message),
      })),
  );
}

const needsRegional = (face) => face?.next_step === "regional_measure";

// With nothing measured, one press of Store would give the mine's word.
function regionalDoubt({ stage, hasResidual }, face) {
  if (stage === "regional_measure") return { message: say("shift_measure_word") };
  if (stage !== "regional_check") return false;
  if (!hasResidual) return { message: say(mayActAs("engineer") ? "shift_check_word" : "shift_check_unmeasured") };
  const isInDoubt = needsRegional(face) && face.warnings.some(({ code }) => code === "cycle_not_cleared");
  return isInDoubt && { message: say("shift_residual_in_doubt") };
}

function slips(draft, face) {
  const hasHoles = hasGrid(draft.stage) || draft.stage === "measure";
  if (!face || face.next_step === "advance" || !hasHoles) return [];
  const sentence = (code) => face.warnings.find((warning) => warning.code === code)?.message;
  const codes = [...face.reasons, ...face.warnings.map(({ code }) => code)];
  const boxes = { wet_unknown: "wet", chainage_unclear: "chainage_m", layout_unstated: "face_type" };
  return SLIPS.filter((code) => codes.includes(code)).map((code) => ({
    box: boxes[code] && boxId(boxes[code]),
    message: worded(sentence(code) ?? reasonOf(code)),
  }));
}

const minuteOf = ({ date }) => date?.match(/^\d{4}-\d\d-\d\d( \d\d:\d\d)?/)?.[0] ?? "";

// A draft beside its face's history, and dry runs of it.
class Trial {
  constructor(draft, before, signal) {
    Object.assign(this, { draft, before, signal, steps: before?.steps ?? [] });
    this.names = Object.fromEntries(namesOf(before?.face.face ?? draft.face));
    this.later = this.steps.findLast((step) => minuteOf(step) > draft.boxes.date);
    this.isAhead = draft.boxes.date > mineTime(Date.now() + CLOCKS_DIFFER_MS).slice(0, 16);
    const [own, chosen] = [assumedKind(before), draft.boxes.face_type];
    this.changesKind = Boolean(own && chosen) && chosen !== own;
  }

  // Another kind of face is sent only once it is confirmed. `changed` cells replace what was typed.
  async run({ isConfirmed = false, ...changed }) {
    const { draft, before, names, signal } = this;
    const date = changed.date ?? draft.boxes.date;
    const earlier = this.steps.filter((step) => minuteOf(step) <= date);
    const cycle = cycleFor(draft.stage, earlier);
    const own = before?.face_type ?? undefined;
    const kind = this.changesKind && !isConfirmed ? own : draft.boxes.face_type || own;
    const rows = draft.rows.map(({ cells }) => ({ ...names, cycle, ...cells, face_type: kind, ...changed }));
    const reply = await post(rows, { query: [["dry_run", "true"]], signal, seconds: QUICK_SECONDS });
    const face = faceIn(reply, names);
    const known = before?.face.verdict === "danger" ? before.face.reasons : [];
    const isDanger = face?.verdict === "danger";
    const newDangers = isDanger ? face.reasons.filter((code) => !known.includes(code)) : [];
    return { rows, reply, face, isDanger, newDangers };
  }

  asLatest() {
    const date = [mineTime().slice(0, 16), ...this.steps.map(minuteOf)].sort().at(-1);
    return this.run({ date, cycle: cycleFor(this.draft.stage, this.steps) });
  }

  // The record holds what is backdated. Any other row is held by a remark that it does not understand.
  async asLate() {
    const typed = await this.run({});
    const isBackdated = ({ reasons }) => reasons.some(({ code }) => code === "backdated");
    if (typed.reply.pending.some(isBackdated)) return typed;
    return this.run({
      remark: [say("shift_late_remark"), this.draft.boxes.remark].filter(Boolean).join("; "),
    });
  }

  get timeDoubt() {
    if (this.isAhead) return { box: boxId("date"), message: say("shift_future") };
    return this.later && { box: boxId("date"), message: say("shift_backdated", this.later) };
  }

  get kindDoubt() {
    const kinds = [assumedKind(this.before), this.draft.boxes.face_type];
    const [own, chosen] = kinds.map((kind) => say(`shift_face_type_${kind}`));
    return this.changesKind && { box: boxId("face_type"), message: say("shift_other_kind", { own, chosen }) };
  }
}

// Under a mistyped time, danger would pass for one that was dealt with long ago.
async function misplacedDanger(trial, latest, answer) {
  const { draft, timeDoubt, isAhead } = trial;
  if (!answer && draft.boxes.date !== draft.stamped) {
    const faults = [{ message: say("shift_has_danger") }, timeDoubt].filter(Boolean);
    throw new Held(faults, isAhead ? ["latest"] : ["latest", "late"]);
  }
  const asLatest = { rows: latest.rows, note: "shift_stored_as_latest" };
  if (answer !== "late" && latest.isDanger) return asLatest;
  const { rows, face } = await trial.asLate();
  if (face && face.verdict !== "no_danger_indicated") return { rows, note: "shift_stored_late" };
  if (latest.isDanger) return asLatest;
  throw new Held([{ message: say("shift_has_danger") }, { message: say("shift_pending") }]);
}

// What to send, if the entry shows danger: that is never kept back for anything else that is wrong.
async function ifDangerous(trial, typed, answer) {
  const isStated = statesDanger(trial.draft, trial.before?.limits);
  const isInOrder = !trial.timeDoubt;
  if (typed.newDangers.length > 0 && !trial.isAhead) return { rows: typed.rows };
  if (isInOrder && !isStated) return null;
  if (isInOrder && typed.isDanger) return { rows: typed.rows };
  const latest = await trial.asLatest();
  const isShown = isStated || latest.newDangers.some((code) => code !== "advanced_too_far");
  return isShown ? misplacedDanger(trial, latest, answer) : null;
}

// What to send, once a dry run has found nothing to hold it for. `answer` is to the last `Held`.
async function tried(draft, { answer, signal }) {
  const before = await readFace(draft.face, signal);
  const trial = new Trial(draft, before, signal);
  const isConfirmed = answer === "insist" || answer === "no_precursor";
  const typed = await trial.run({ isConfirmed });
  // A check that finds a structural zone shows a new danger, but ends a greater one.
  const endsRegional = needsRegional(before?.face) && !needsRegional(typed.face);
  const dangerous = (answer || !endsRegional) && (await ifDangerous(trial, typed, answer));
  if (dangerous) return dangerous;

  const { rows, reply, face } = typed;
  const isUnread = reply.pending.some(({ reasons }) => reasons.some(({ header }) => header === "remark"));
  const asked = isUnread ? [{ message: say("shift_unread_remark", draft.boxes) }] : [];
  const omitted = [...omissions(draft, before), ...(trial.isAhead ? [trial.timeDoubt] : [])];
  const mistyped = typos(draft, reply).filter(({ box }) => !omitted.some((each) => each.box === box));
  if (omitted.length > 0) throw new Held([...omitted, ...mistyped, ...asked], isUnread ? ["precursor"] : []);
  const doubts = [
    trial.timeDoubt,
    trial.kindDoubt,
    mistyped.length === 0 && regionalDoubt(draft, face),
    ...typingSlips(draft, before),
    ...(mistyped.length > 0 || trial.changesKind ? mistyped : slips(draft, face)),
    ...asked,
  ].filter(Boolean);
  if (doubts.length > 0 && !isConfirmed)
    throw new Held(doubts, isUnread ? ["precursor", "no_precursor"] : ["insist"]);
  // A face that states no kind is a heading, once a test shows that the service takes it for one.
  const isHeading = face?.next_step === "advance" || face?.reasons.includes("history_unknown");
  return {
    rows: rows.map((row) => ({ ...row, face_type: row.face_type ?? (isHeading ? "heading" : undefined) })),
  };
}

// Readies `draft.sent`, or throws why not. Nothing is stored by this.
export async function prepare(draft, options) {
  if (hasGrid(draft.stage) && draft.typedIndices.length === 0 && !draft.hasSign)
    throw new Held([{ message: say("shift_no_readings") }]);
  if (draft.stage === "sign" && !draft.hasSign) throw new Held([{ message: say("shift_no_sign") }]);
  // The time is that of the first try, however long the connection then takes.
  const isOfNow = !draft.boxes.date;
  if (isOfNow) draft.boxes.date = draft.stamped = mineTime().slice(0, 16);
  draft.awaitsContact = false;
  draft.save();
  try {
    const entry = await tried(draft, options);
    // `randomUUID` needs https, which a mine's network seldom has.
    draft.sent = { key: crypto.getRandomValues(new Uint32Array(4)).join("-"), by: user.name, ...entry };
  } catch (error) {
    if (isOfNow && error instanceof Held) delete draft.boxes.date;
    draft.awaitsContact = !(error instanceof Held || error.status < 500);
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
