// The views, grouped by who uses them, and their addresses.
import { $, fill, keepingFocus, make } from "./dom.js";
import { recall, remember } from "./memory.js";
import { board, sample } from "./views/board.js";
import { check } from "./views/check.js";
import { map, profile, report } from "./views/documents.js";
import { ENGINEER_VIEWS } from "./views/engineer.js";
import { face } from "./views/face.js";
import { ledger } from "./views/ledger.js";
import { faceHistory, sampleHistory } from "./views/history.js";
import { location as point } from "./views/location.js";
import { section } from "./views/section.js";
import { shift } from "./views/shift.js";
import { say } from "./words.js";

// A view has the text view_NAME, perhaps about_NAME, and `build(offer, signal, query)`, where `query`
// is what follows the ? in its address. It may have:
//   offers()  the models or limits to choose from; without it, `offer` is undefined
//   role      the least role of key that it needs, if it uses the record
//   files     if it takes dropped files
//   live      if it is built anew at each visit, and stopped on leaving
//   under     the view whose link stands for it, if it has none of its own
const GROUPS = {
  board: { board, history: faceHistory, sample, sample_history: sampleHistory },
  shift: { shift },
  engineer: { location: point, ledger, section, face, profile, map, check, report, ...ENGINEER_VIEWS },
};
export const VIEWS = Object.assign({}, ...Object.values(GROUPS));

// `name` is undefined at the page's own address, and at one that names no view.
export function address() {
  const [, name, query] = location.hash.match(/^#?([^?]*)\??(.*)/s);
  return { name: Object.hasOwn(VIEWS, name) ? name : undefined, query: new URLSearchParams(query) };
}

const linked = (group) => Object.keys(GROUPS[group] ?? {}).filter((name) => !VIEWS[name].under);

export function showNavigation(name) {
  const shown = VIEWS[name]?.under ?? name;
  const current = Object.keys(GROUPS).find((group) => linked(group).includes(shown));
  if (current === "engineer") remember("engineer's view", shown);

  const groupLink = (group) => {
    const first = linked(group).find((each) => each === recall("engineer's view")) ?? linked(group)[0];
    return make(
      "a",
      { id: `for-${group}`, href: `#${first}`, "aria-current": group === current },
      say(`group_${group}`),
    );
  };
  const viewLink = (view) =>
    make(
      "a",
      {
        id: `to-${view}`,
        className: VIEWS[view].role ? "of-record" : "",
        href: `#${view}`,
        "aria-current": view === shown && "page",
      },
      say(`view_${view}`),
    );
  keepingFocus(() => {
    fill($("#groups"), Object.keys(GROUPS).map(groupLink)).setAttribute("aria-label", say("groups"));
    fill($("#views"), linked(current).map(viewLink)).setAttribute("aria-label", say("views"));
  });
  $("#views").hidden = linked(current).length < 2;
}
