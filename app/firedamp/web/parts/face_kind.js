// Whether a face is a heading, a longwall or a cross-cut, as its entries have stated it.
import { QUICK_SECONDS, call } from "../api.js";
import { entryNumbered } from "./entry.js";
import { RECORD, readHistory } from "./sources.js";

export const FACE_KINDS = ["heading", "longwall", "crosscut"];
const ENTRIES_SEARCHED = 200;

// What the latest steps state, oldest first. The record is searched only if the last two leave doubt.
async function statedKinds({ face, steps }, signal) {
  const entryOf = ({ entries }) => entryNumbered("face", entries[0], signal);
  const last = await Promise.all(steps.slice(-2).map(entryOf));
  const kinds = last.map((entry) => entry?.face_type);
  if (kinds.every((kind) => FACE_KINDS.includes(kind) && kind === kinds[0])) return kinds;
  const spellings = new Set([face.face.face, ...last.map((entry) => entry?.face)].filter(Boolean));
  const query = [
    ...[...spellings].map((name) => ["where", `face=${name}`]),
    ...FACE_KINDS.map((kind) => ["where", `face_type=${kind}`]),
    ["newest", true],
    ["limit", ENTRIES_SEARCHED],
  ];
  const { rows } = await call({ path: "record/face", query }, { signal, seconds: QUICK_SECONDS });
  const kindOf = new Map(rows.map(({ id, face_type: kind }) => [id, kind]));
  return steps.map(({ entries }) => entries.map((id) => kindOf.get(id)).find(Boolean)).filter(Boolean);
}

// As in the service, a change counts once it is stated twice, so the page never repeats a slip.
function settledKind(stated) {
  const follow = (kind, next, at) => (kind === "crosscut" || next === stated[at - 1] ? next : kind);
  return stated.reduce(follow, stated[0]);
}

// The face's history with its `kind`, if that is known. Null if the record has no such face.
export async function readFace(place, signal) {
  const history = await readHistory(RECORD, place, signal);
  if (!history) return null;
  // With no kind stated, only a heading can have cleared.
  const hasCleared = history.steps.some(({ allowed_m: metres }) => metres > 0);
  const kind = settledKind(await statedKinds(history, signal)) ?? (hasCleared ? "heading" : undefined);
  return { ...history, kind };
}

// The service takes a face for a heading unless its name or its rows suggest another kind.
const lacksKind = (face) =>
  Boolean(face) && [...face.reasons, ...face.warnings.map(({ code }) => code)].includes("layout_unstated");

export const assumedKind = (history) => history?.kind ?? (lacksKind(history?.face) ? undefined : "heading");
