// The technician's first step: which face.
import { fill, folded, hint, keepingFocus, make } from "../dom.js";
import { facesWithDrafts } from "../parts/drafts.js";
import { PLACE_NAMES, RECORD, addressOf, boardOf, groundOf, limitsChooser } from "../parts/sources.js";
import { faceTile, lostBanner, withheldFor } from "../parts/tiles.js";
import { Watch } from "../parts/watch.js";
import { nameOf, say } from "../words.js";
import { faceEntry } from "./shift_entry.js";

const SEARCHED_FROM = 7; // faces

const folding = (text) => text.normalize("NFKC").toLowerCase().replace(/\s/g, "");

function unstored() {
  const link = (face) =>
    make("li", {}, make("a", { href: addressOf("shift", face) }, face.face), " ", groundOf(face, "face"));
  const faces = facesWithDrafts();
  return (
    faces.length > 0 &&
    make(
      "div",
      { id: "drafts", className: "banner doubt" },
      make("b", {}, say("shift_drafts")),
      make("ul", "reasons", faces.map(link)),
    )
  );
}

// It asks for the names that the mine's other faces have, without which a face could not clear.
function newFace(faces) {
  const usedAs = (name) => [...new Set(faces.map(({ face }) => face[name]).filter(Boolean))];
  const box = (name) => {
    const used = name === "face" ? [] : usedAs(name);
    const properties = { name, id: `new-${name}`, list: `used-${name}`, autocomplete: "off", maxLength: 64 };
    const input = make("input", {
      ...properties,
      required: name !== "section",
      pattern: ".*\\S.*",
      value: used.length === 1 && name !== "section" ? used[0] : "",
    });
    const list = make(
      "datalist",
      { id: `used-${name}` },
      used.map((value) => new Option(value)),
    );
    return (
      (name === "face" || used.length > 0) &&
      make("label", "box", make("span", {}, nameOf(name)), input, list)
    );
  };
  const onsubmit = (event) => {
    event.preventDefault();
    const names = [...new FormData(event.target)].map(([name, value]) => [name, value.trim()]);
    location.hash = addressOf("shift", Object.fromEntries(names));
  };
  const form = make(
    "form",
    { onsubmit },
    make("div", "boxes", PLACE_NAMES.map(box)),
    make("button", "primary", say("shift_open")),
  );
  return Object.assign(folded(say("shift_new_face"), form), { className: "card", open: faces.length === 0 });
}

function facePicker(lifetime) {
  const [alarm, list, other] = [
    make("div", { id: "lost", role: "alert" }),
    make("div", "tiles small"),
    make("div", {}),
  ];
  const search = make("input", {
    id: "find-face",
    type: "search",
    placeholder: say("shift_find"),
    "aria-label": say("shift_find"),
    oninput: changed,
  });

  // In the order of their names, so that a face stays under the finger.
  function tiles(faces) {
    const found = faces.filter(({ face }) =>
      folding(Object.values(face).join()).includes(folding(search.value)),
    );
    const link = (face) =>
      faceTile(face, { withheld: withheldFor(watch, face.face), href: addressOf("shift", face.face) });
    return found.length > 0
      ? found.map(link)
      : hint(say(faces.length > 0 ? "shift_none_found" : "shift_no_faces"));
  }

  function changed() {
    const faces = watch.latest?.faces;
    fill(alarm, lostBanner(watch));
    search.hidden = !(faces?.length >= SEARCHED_FROM);
    keepingFocus(() => fill(list, faces ? tiles(faces) : !watch.lost && hint(say("connecting"))));
    if (faces && !other.firstChild) fill(other, newFace(faces));
  }

  const watch = new Watch(lifetime, { request: boardOf(RECORD), changed });
  changed();
  const title = make(
    "div",
    "face-title",
    make("h2", {}, say("shift_pick")),
    limitsChooser(lifetime, () => watch.restart()),
  );
  return [alarm, unstored(), title, search, list, other];
}

function build(_, lifetime, query) {
  const face = Object.fromEntries(
    PLACE_NAMES.filter((name) => query.get(name)).map((name) => [name, query.get(name)]),
  );
  return face.face ? faceEntry(face, lifetime) : facePicker(lifetime);
}

export const shift = { role: "technician", live: true, build };
