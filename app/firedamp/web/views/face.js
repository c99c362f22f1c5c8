// Ledgers of face tests: what the readings say, what each face must do next, and then each reading.
import { call, inFormat } from "../api.js";
import { limitsOnly } from "../chooser.js";
import { hint, make } from "../dom.js";
import { count } from "../figures.js";
import { exportsOf } from "../parts/documents.js";
import { note, tag, toneOf } from "../parts/outcomes.js";
import { placeBrowser, placeVerdict } from "../parts/places.js";
import { rowResults } from "../parts/row_results.js";
import { Rows } from "../parts/rows.js";
import { filesOf, suggestions } from "../parts/suggestions.js";
import { nextStepOf } from "../parts/tiles.js";
import { Upload } from "../parts/upload.js";
import { label, named, say, valueOf } from "../words.js";

const INDICES = ["over_limit", "unsettled", "under_limits"];

const upload = new Upload(filesOf.face);

function nextStep(face) {
  const { verdict, metres_left: metres } = face;
  const distance =
    toneOf(verdict) !== "safe"
      ? say("metres_left", { metres: 0 })
      : metres === null
        ? say("metres_not_counted")
        : say("metres_left", { metres });
  const next = named(label("column", "next_step"), nextStepOf(face));
  return make("p", "next-step", make("b", {}, next), " ", make("span", {}, distance));
}

function facts({ chainage_m: chainage, allowed_to_m: allowed, last_test: test }) {
  const lastTest = test && [
    test.date,
    test.cycle !== null && say("cycle_number", test),
    say(`last_${test.stage}`),
  ];
  const known = [
    chainage !== null && say("at_chainage", { chainage }),
    allowed !== null && named(label("column", "allowed_to_m"), allowed),
    (test?.date || test?.cycle) &&
      named(label("column", "last_tested"), lastTest.filter(Boolean).join(" · ")),
  ];
  return hint(known.filter(Boolean).join(say("semicolon")));
}

function build(offer, lifetime) {
  async function answer(request, signal, files, { showNames }) {
    const reply = await call(inFormat(request, "json"), { signal });
    showNames(reply.unmatched_names);
    const fileName = [upload.stem, label("task", "face"), valueOf(offer.name)];
    const [counts, ...lacks] = reply.summary.map(({ message }) => message);
    const faces = placeBrowser(reply.faces, {
      id: "face-",
      key: "face",
      nameless: say("face_unnamed"),
      body: (face) => [placeVerdict(face, { first: nextStep(face) }), facts(face)],
      request,
      signal,
      fileName,
    });
    const byIndices = INDICES.map((name) => ({
      name,
      title: [make("small", {}, label("column", "indices")), " ", tag(name, label("step", name))],
      fits: (row) => reply.columns.indices[row] === name,
    }));
    return [
      make("div", "title", make("h2", {}, counts), exportsOf(request, signal, fileName).actions()),
      lacks.map(note),
      make(
        "section",
        "faces",
        make("h2", {}, say("faces_summary", { count: count(reply.faces.length) })),
        reply.faces.length > 1 && faces.filters,
        reply.faces.length > 1 ? faces.results : faces.list,
      ),
      make(
        "section",
        "readings",
        make("h2", {}, say("each_reading")),
        rowResults(new Rows(reply, say("face_clears")), files, offer, byIndices),
      ),
    ];
  }

  const more = (files) => suggestions("face", files, offer);
  return upload.build({ route: "assess/face", offer, lifetime, answer, more });
}

export const face = { offers: limitsOnly, files: upload, build };
