// A verdict on each section, from ledgers of points and logs of outbursts.
import { call, inFormat } from "../api.js";
import { limitsOnly } from "../chooser.js";
import { button, checkbox, folded, hint, make } from "../dom.js";
import { count } from "../figures.js";
import { exportsOf } from "../parts/documents.js";
import { Files } from "../parts/files.js";
import { modelLine, note, question, toneOf } from "../parts/outcomes.js";
import { placeBrowser, placeVerdict } from "../parts/places.js";
import { rulesTable } from "../parts/rules.js";
import { filesOf, hasColumn, suggestions } from "../parts/suggestions.js";
import { Upload } from "../parts/upload.js";
import { label, listed, nameOf, named, say, valueOf, worded } from "../words.js";

const MEASURED_AT_POINTS = ["gas_pressure_mpa", "gas_content_m3_t", "firmness", "initial_velocity_mmhg"];

const points = filesOf.section;
const logs = new Files({ part: "events", prompt: "pick_events", kind: "is_log", several: true });
const upload = new Upload(points, logs);
const saidToBePoints = new WeakSet();

function body(result) {
  const { verdict, advice, rules, measure_next: next } = result;
  const facts = [
    named(label("column", "points"), count(result.points)),
    named(label("column", "worst_point"), worded(result.worst_point)),
    next.length > 0 && named(say("measure_next"), listed(next.map(nameOf))),
  ];
  return [
    placeVerdict(result, {
      first: toneOf(verdict) === "safe" && make("p", {}, say("section_clears")),
      last: advice && make("p", {}, make("b", {}, advice)),
    }),
    hint(facts.filter(Boolean).join(say("semicolon"))),
    Object.assign(folded(say("rules"), rulesTable(rules, { pooled: true })), {
      open: toneOf(verdict) !== "danger",
    }),
  ];
}

// Read as points, a log's outbursts would be harmless depths. So a file with no measurement waits.
function possibleLogs(inspected, changed) {
  const mayBeALog = (file, at) =>
    !saidToBePoints.has(file) && !inspected[at].problem && !hasColumn(inspected[at], MEASURED_AT_POINTS);
  return points.held.filter(mayBeALog).map((file) =>
    question(
      say("may_be_a_log", file),
      button(say("is_log"), () => points.move(file, logs)),
      button(say("is_points"), () => changed(() => saidToBePoints.add(file))),
    ),
  );
}

function grouping(inspected, changed) {
  const { by } = upload.choices;
  const columns = inspected.slice(0, points.held.length).flatMap((file) => file.columns);
  const names = columns.filter(
    ({ key, header, ignored, meaning }) => key === header && !ignored && !label("field", meaning),
  );
  const box = (key, at) =>
    checkbox(key, by.has(key), (ticked) => changed(() => (ticked ? by.add(key) : by.delete(key))), {
      id: `by-${at}`,
    });
  // A ticked column stays in the list when its file has gone, so that it can be unticked.
  const boxes = [...new Set([...names.map(({ key }) => key), ...by])].map(box);
  return (
    boxes.length > 0 &&
    make(
      "fieldset",
      "checks",
      make("legend", {}, say("group_by")),
      boxes,
      make("small", {}, say("group_by_default")),
    )
  );
}

function build(offer, lifetime) {
  async function answer(request, signal, files, { changed, showNames }) {
    const questions = possibleLogs(files, changed);
    if (questions.length > 0) return questions;
    const reply = await call(inFormat(request, "json"), { signal });
    const { results: sections, warnings = [] } = reply;
    showNames(reply.unmatched_names);
    const fileName = [upload.stem, label("task", "section"), valueOf(offer.name)];
    const { filters, results } = placeBrowser(sections, {
      key: "section",
      nameless: say("all_points"),
      body,
      request,
      signal,
      fileName,
    });
    const title = make("h2", {}, say("sections_summary", { count: count(sections.length) }));
    const sheets = files.flatMap((file) => file.unread_sheets);
    return [
      make("div", "title", title, exportsOf(request, signal, fileName).actions()),
      filters,
      modelLine(sections[0].model, offer.name),
      sheets.length > 0 && hint(say("unread_sheets", { names: listed(sheets) })),
      warnings.map(({ message }) => note(message)),
      results,
    ];
  }

  const more = (files, changed) => [suggestions("section", files, offer), grouping(files, changed)];
  return upload.build({ route: "assess/section", offer, lifetime, answer, more });
}

export const section = { offers: limitsOnly, files: upload, build };
