// Each drainage unit of the record: whether it has passed, and what is left to do.
import { Refusal } from "../api.js";
import { fill, hint, make } from "../dom.js";
import { count, exactly, figure, range } from "../figures.js";
import { browser, searchable } from "../parts/browser.js";
import { exportsOf } from "../parts/documents.js";
import { choiceName, linkTo, placeText, toRecord } from "../parts/entry.js";
import { failure, toneOf } from "../parts/outcomes.js";
import { placeVerdict } from "../parts/places.js";
import { recordView } from "../parts/record_view.js";
import { Watch } from "../parts/watch.js";
import { label, listed, say } from "../words.js";

const UNITS_ON_A_PAGE = 20;
const FIGURES = [
  "points",
  "original_content_m3_t",
  "calculated_content_m3_t",
  "calculated_pressure_mpa",
  "max_residual_content_m3_t",
  "desorbable_m3_t",
  "max_daily_output_t",
  "still_to_drain_m3",
];

const stretches = (ranges) => listed(ranges.map((ends) => range(...ends.map((end) => exactly(end)))));

// The unit along its chainage. The words beneath it say the same.
function strip({
  from_m: from,
  to_m: to,
  failed_ranges_m: failed,
  unsampled_ranges_m: unsampled,
  sample_at_m: sites,
}) {
  if (from === null || to === null || to <= from) return null;
  const share = (chainage) => 100 * Math.min(Math.max((chainage - from) / (to - from), 0), 1);
  const piece =
    (className) =>
    ([low, high]) => {
      const element = make("span", className);
      Object.assign(element.style, { left: `${share(low)}%`, right: `${100 - share(high)}%` });
      return element;
    };
  const key = (className, text) => make("li", {}, make("span", className), text);
  return make(
    "div",
    "unit-strip",
    make(
      "div",
      { className: "ground", "aria-hidden": true },
      failed.map(piece("has-failed")),
      unsampled.map(piece("lacks-points")),
      sites.map((at) => piece("to-sample")([at, to])),
    ),
    make(
      "div",
      "ends",
      [from, to].map((end) => make("small", {}, `${exactly(end)} m`)),
    ),
    make(
      "ul",
      {},
      failed.length > 0 && key("has-failed", say("unit_failed_at", { stretches: stretches(failed) })),
      unsampled.length > 0 &&
        key("lacks-points", say("unit_unsampled_at", { stretches: stretches(unsampled) })),
      sites.length > 0 &&
        key("to-sample", say("unit_sample_at", { sites: listed(sites.map((at) => figure(at))) })),
    ),
  );
}

function figures(unit) {
  // Four decimals are as the service gives them, so none is rounded onto a limit here.
  const shown = (value) => (value >= 1000 ? count(Math.ceil(value)) : exactly(value));
  const line = (key) =>
    make(
      "div",
      {},
      make("dt", {}, label("column", key)),
      make(
        "dd",
        {},
        shown(unit[key]),
        key === "original_content_m3_t" && unit.original_is_estimate && say("is_estimated"),
      ),
    );
  return make("dl", "unit-figures", FIGURES.filter((key) => typeof unit[key] === "number").map(line));
}

function nextStep({ verdict, reasons, points }) {
  if (toneOf(verdict) === "safe") return say("unit_next_sign");
  if (reasons.includes("unread_danger") || reasons.includes("pending_here"))
    return [say("unit_next_pending"), " ", linkTo("pending", say("go_pending"))];
  if (verdict === "danger") return say("unit_next_drain");
  if (reasons.includes("unmatched_name")) return linkTo("places", say("go_places"));
  if (reasons.includes("unit_not_listed")) return linkTo("import", say("go_import_units"), { kind: "units" });
  return points === 0 || reasons.includes("too_few_check_points")
    ? linkTo("import", say("go_import_checks"), { kind: "drainage" })
    : say("unit_next_correct");
}

function build(lifetime) {
  const element = make("div", { id: "result" }, hint(say("working")));
  let [shown, current] = [undefined, new AbortController()];
  lifetime.addEventListener("abort", () => current.abort());

  function card(unit, signal) {
    const names = Object.entries(unit.unit).filter(([, text]) => text);
    const request = toRecord("board/unit", names);
    const exports = exportsOf(request, signal, [label("task", "drainage"), ...names.map(([, text]) => text)]);
    const itsEntries = (kind) =>
      linkTo("entries", say(`unit_its_${kind}`), { kind, unit: unit.unit.unit ?? "" });
    return make(
      "article",
      { "data-unit": unit.unit.unit },
      make(
        "h3",
        {},
        placeText(unit.unit),
        unit.measure && make("small", {}, ` · ${choiceName(unit.measure)}`),
      ),
      placeVerdict(unit, { last: make("p", {}, make("b", {}, say("what_next")), " ", nextStep(unit)) }),
      strip(unit),
      figures(unit),
      make("div", "actions", exports.form(), itsEntries("units"), itsEntries("drainage"), exports.status),
    );
  }

  function list(units, signal) {
    const imports = make(
      "p",
      "next-steps",
      linkTo("import", say("go_import_units"), { kind: "units" }),
      linkTo("import", say("go_import_checks"), { kind: "drainage" }),
    );
    if (units.length === 0)
      return [make("h2", {}, say("units_none")), hint(say("units_none_advice")), imports];
    const { filters, results } = browser({
      outcomes: units.map(({ verdict }) => verdict),
      failed: (at) => Boolean(units[at].errors),
      matches: (at, text) => searchable(placeText(units[at].unit)).includes(text),
      draw: (page) =>
        make(
          "div",
          "places",
          page.map((at) => card(units[at], signal)),
        ),
      prompt: say("find_place"),
      pageSize: UNITS_ON_A_PAGE,
    });
    return [
      make("div", "title", make("h2", {}, say("units_title", { count: count(units.length) })), imports),
      filters,
      results,
    ];
  }

  // It is drawn anew only when a unit has changed, and shows no verdict that may be out of date.
  function changed() {
    const { lost, latest: units } = watch;
    const state = lost ?? JSON.stringify(units);
    if (state === shown || !state) return;
    current.abort();
    [shown, current] = [state, new AbortController()];
    fill(
      element,
      lost ? failure(new Refusal({ message: lost }), () => watch.restart()) : list(units, current.signal),
    );
  }

  const watch = new Watch(lifetime, {
    request: () => toRecord("board"),
    read: ({ units }) => units,
    changed,
  });
  return make("div", "card", element);
}

export const drainage = recordView(build, { role: "reader" });
