// A verdict on each section, from ledgers of points and a log of outbursts.
import { call, inFormat } from "../api.js";
import { limitsOnly } from "../chooser.js";
import { checkbox, folded, hint, make } from "../dom.js";
import { count } from "../figures.js";
import { browser } from "../parts/browser.js";
import { exportsOf } from "../parts/documents.js";
import { Files } from "../parts/files.js";
import { banner, modelLine, note, toneOf, warningList } from "../parts/outcomes.js";
import { otherWarnings, reasonList } from "../parts/reasons.js";
import { rulesTable } from "../parts/rules.js";
import { Upload } from "../parts/upload.js";
import { label, listed, nameOf, named, say, valueOf, worded } from "../words.js";

const SECTIONS_ON_A_PAGE = 20;

const files = new Files({ prompt: "pick_points", several: true });
const upload = new Upload(files, new Files({ part: "events", prompt: "pick_events" }));

function placeOf({ section }) {
  const stated = Object.entries(section).filter(([, value]) => value !== null);
  return stated.map(([name, value]) => `${nameOf(name)} ${value}`).join(" · ") || say("all_points");
}

function card(result) {
  const { verdict, advice, errors, rules, measure_next: next } = result;
  const why =
    toneOf(verdict) === "safe" ? make("p", {}, say("section_clears")) : reasonList(result, { pooled: true });
  const facts = [
    named(label("column", "points"), count(result.points)),
    named(label("column", "worst_point"), worded(result.worst_point)),
  ];
  const warnings = otherWarnings(result);
  return make(
    "article",
    {},
    make("h3", {}, placeOf(result)),
    banner(verdict, why, advice && make("p", {}, make("b", {}, advice))),
    hint(
      [...facts, ...(next.length > 0 ? [named(say("measure_next"), listed(next.map(nameOf)))] : [])].join(
        say("semicolon"),
      ),
    ),
    errors && make("p", "fault", worded(errors)),
    warnings.length > 0 && warningList(warnings),
    Object.assign(folded(say("rules"), rulesTable(rules, { pooled: true })), {
      open: toneOf(verdict) !== "danger",
    }),
  );
}

function grouping(inspected, changed) {
  const { by } = upload.choices;
  const columns = inspected.slice(0, files.held.length).flatMap((file) => file.columns);
  const names = columns.filter(
    ({ key, header, ignored, meaning }) => key === header && !ignored && !label("field", meaning),
  );
  const box = (key, at) =>
    checkbox(key, by.has(key), (ticked) => changed(() => (ticked ? by.add(key) : by.delete(key))), {
      id: `by-${at}`,
    });
  const boxes = [...new Set(names.map(({ key }) => key))].map(box);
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
  async function answer(request, signal) {
    const { results: sections, warnings = [] } = await call(inFormat(request, "json"), { signal });
    const { filters, results } = browser({
      outcomes: sections.map(({ verdict }) => verdict),
      failed: (at) => Boolean(sections[at].errors),
      matches: (at, text) => placeOf(sections[at]).toLowerCase().includes(text),
      draw: (page) =>
        make(
          "div",
          "sections",
          page.map((at) => card(sections[at])),
        ),
      prompt: say("find_place"),
      pageSize: SECTIONS_ON_A_PAGE,
    });
    const exports = exportsOf(request, signal, [upload.stem, label("task", "section"), valueOf(offer.name)]);
    const title = make("h2", {}, say("sections_summary", { count: count(sections.length) }));
    return [
      make(
        "div",
        "title",
        title,
        make("div", "actions", exports.download("xlsx"), exports.form(), exports.status),
      ),
      filters,
      modelLine(sections[0].model, offer.name),
      warnings.map(({ message }) => note(message)),
      results,
    ];
  }

  return upload.build({ route: "assess/section", offer, lifetime, answer, more: grouping });
}

export const section = { offers: limitsOnly, files, build };
