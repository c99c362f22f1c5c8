// The record's entries in words, and the requests that read and change them.
import { call } from "../api.js";
import { make } from "../dom.js";
import { setup } from "../setup.js";
import { headerName, label, nameOf, say, unitOf, valueOf } from "../words.js";
import { placeName } from "./places.js";
import { underLimits } from "./sources.js";

const REASONS_LISTED = 4;
export const ANSWERS = "answers"; // listed like a kind, but made only by settling

export const kindCalled = (name) => setup.kinds.find((kind) => kind.name === name);

export const kindName = (name) => say(`kind_${name}`);

export const linkTo = (view, text, query = {}) =>
  make("a", { href: `#${view}?${new URLSearchParams(query)}`.replace(/\?$/, "") }, text);

export const toRecord = (path, query = [], body = undefined) => ({
  path,
  query: [...underLimits(), ...query],
  body: body && JSON.stringify(body),
});

export const amendment = (id, verb, body) => toRecord(`record/entries/${id}/${verb}`, [], body);

export async function entryNumbered(kind, id, signal) {
  const query = Object.entries({ after: id - 1, limit: 1 });
  return (await call({ path: `record/${kind}`, query }, { signal })).rows[0];
}

// A ledger's own heading stays as it is. A row that was typed has the fields' names.
export const cellName = (header) =>
  label("field", header) || label("column", header) || say(`name_${header}`)
    ? nameOf(header)
    : headerName(header);

export const choiceName = (choice) =>
  say(`stage_${choice}`) ?? say(`face_type_${choice}`) ?? label("step", choice) ?? choice;

export function cellValue(name, value) {
  const isFlag = (each) => each.name === name && each.type === "flag";
  if (name === "distinct" && ["yes", "others"].includes(value)) return valueOf(true);
  if (typeof value === "boolean") return valueOf(value);
  if (["yes", "no"].includes(value) && setup.kinds.some(({ columns }) => columns.some(isFlag)))
    return valueOf(value === "yes");
  const isChoice = ({ columns }) =>
    columns.some((each) => each.name === name && each.choices.includes(value));
  return setup.kinds.some(isChoice) ? choiceName(value) : String(value ?? "");
}

export const placeText = (place) => placeName(place) || say("unnamed_place");

export const originOf = ({ source, line }) =>
  source ? [source, line && say("row_number", { row: line })].filter(Boolean).join(" · ") : say("was_typed");

export const timeText = (time) => `${time.slice(0, 10)} ${time.slice(11, 16)}`;

// `marked` are the headers of the cells in question.
export const cellList = (cells, marked = []) =>
  make(
    "dl",
    "cell-list",
    Object.entries(cells)
      .filter(([, value]) => value !== "")
      .map(([header, value]) =>
        make(
          "div",
          marked.includes(header) ? "marked" : "",
          make("dt", {}, cellName(header), unitOf(header) && ` (${unitOf(header)})`),
          make("dd", {}, cellValue(header, value)),
        ),
      ),
  );

export function answerText({ remark, under, header, meaning, unit }) {
  if (under) return say("answer_remark_under", { remark, header: cellName(under) });
  if (remark) return say("answer_remark", { remark });
  if (!meaning) return say("answer_ignored", { header });
  return say("answer_meaning", { header, meaning: `${nameOf(meaning)}${unit ? ` (${unit})` : ""}` });
}

// Pending entries that wait for the same answer, as lists.
export function alike(pending) {
  const groups = new Map();
  for (const entry of pending) {
    const asked = entry.reasons.map(({ code, settle }) => (code === "changed" ? code : [code, settle]));
    const key = JSON.stringify([entry.kind, entry.source, asked]);
    groups
      .set(key, groups.get(key) ?? [])
      .get(key)
      .push(entry);
  }
  return [...groups.values()];
}

// Some of the service's sentences name fields and kinds by their codes.
export const reasonText = ({ code, header, cell, message }) =>
  say(`why_${code}`, { cell, header: cellName(header) }) ?? message;

export const reasonsOf = ({ reasons }) =>
  make(
    "ul",
    "reasons",
    reasons.slice(0, REASONS_LISTED).map((reason) => make("li", {}, reasonText(reason))),
    reasons.length > REASONS_LISTED &&
      make("li", {}, say("and_more", { count: reasons.length - REASONS_LISTED })),
  );
