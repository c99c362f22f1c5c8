// Where a board comes from: the mine's record under the limits chosen for it, or the sample mine.
import { QUICK_SECONDS, call, events } from "../api.js";
import { fill, make, select } from "../dom.js";
import { keep, kept } from "../memory.js";
import { nameOf, say, valueOf } from "../words.js";

// One choice for the board, its faces and the shift, so that they never disagree on a device.
const limitsName = () => kept("record's limits", "default");

export const underLimits = () => [["model", limitsName()]];

export const RECORD = {
  path: "board",
  query: underLimits,
  boardView: "board",
  faceView: "history",
  role: "reader",
};
export const SAMPLE = {
  path: "sample/board",
  query: () => [],
  boardView: "sample",
  faceView: "sample_history",
  isSample: true,
};

export const PLACE_NAMES = ["mine", "seam", "section", "face"];

// Pairs of a name and its value, which is how a face is written in addresses and in requests.
export const namesOf = (place) =>
  PLACE_NAMES.filter((name) => place[name]).map((name) => [name, place[name]]);

export const addressOf = (view, place) => `#${view}?${new URLSearchParams(namesOf(place))}`;

export const boardOf = (source) => () => ({ path: source.path, query: source.query() });

export function historyOf(source, place) {
  const names = source.isSample ? [["face", place.face]] : namesOf(place);
  return { path: `${source.path}/face`, query: [...source.query(), ...names] };
}

// Null if the record has no such face.
export const readHistory = (source, place, signal) =>
  call(historyOf(source, place), { signal, seconds: QUICK_SECONDS }).catch((error) => {
    if (error.code === "unknown_face") return null;
    throw error;
  });

// The names that stand above the place's own.
export const groundOf = (place, own) =>
  Object.entries(place)
    .filter(([name, value]) => value && name !== own)
    .map(([name, value]) => (name === "mine" ? value : `${nameOf(name)} ${value}`))
    .join(" · ");

// It is empty while the mine has only one set of limits.
export function limitsChooser(lifetime, changed) {
  const element = make("label", "inline");

  function offer(known) {
    const names = [...new Set(["default", ...known, limitsName()])];
    const onchange = ({ target }) => {
      keep("record's limits", target.value);
      changed();
    };
    const options = names.map((name) => [name, valueOf(name)]);
    fill(element, say("limits_name"), select(options, limitsName(), { id: "record-limits", onchange }));
    element.hidden = names.length < 2;
  }

  // If this fails, the board says why.
  const ask = () =>
    call({ path: "setup" }, { signal: lifetime, seconds: QUICK_SECONDS, locks: false }).then(
      ({ names }) => offer(names),
      () => {},
    );

  offer([]);
  ask();
  events.addEventListener("limits", ask, { signal: lifetime });
  return element;
}

// The record's face, for an entry. Null if it has none of that name.
export const readFace = (place, signal) => readHistory(RECORD, place, signal);

// A face with no entry yet is taken for a heading.
export const assumedKind = (history) => history?.face_type ?? (history?.steps?.length ? undefined : "heading");
