// One face: how it stands, and its tests, measures and advances along the chainage.
import { button, fill, hint, keepingFocus, make } from "../dom.js";
import { count, exactly } from "../figures.js";
import { chainageChart, isOver, limitsOf, placed } from "../parts/chainage.js";
import { exportsOf } from "../parts/documents.js";
import { draftRefusal, hasDraft } from "../parts/drafts.js";
import { indexName } from "../parts/hole_grid.js";
import {
  RECORD,
  SAMPLE,
  addressOf,
  boardOf,
  groundOf,
  historyOf,
  limitsChooser,
  readHistory,
} from "../parts/sources.js";
import {
  faceBanner,
  lostBanner,
  metres,
  reasonsOf,
  sampleBanner,
  shownAs,
  withheldFor,
} from "../parts/tiles.js";
import { Watch } from "../parts/watch.js";
import { mayActAs } from "../user.js";
import { nameOf, say } from "../words.js";

const STEPS_SHOWN = 30;
const COLUMNS = ["when", "chainage", "readings", "driven", "allowed", "verdict"];

// What was only seen is stored as an advance of no length.
const stageOf = ({ stage, driven_m: driven }) =>
  say(`stage_${stage === "advance" && !driven ? "sign" : stage}`);

const over = (text) => make("b", "over", `▲ ${text}`);

function stepRow(step, limits, withheld) {
  const reading = ([index, value]) => {
    const text = `${indexName(index)} ${exactly(value, limitsOf(index, limits))}`;
    return isOver(step, index, limits) ? over(text) : make("span", {}, text);
  };
  const reach = step.holes_reach_m && say("history_reach", { metres: metres(step.holes_reach_m) });
  const cycle = step.cycle !== null && `${nameOf("cycle")} ${step.cycle}`;
  // That speaks of one reading, and a step is the whole test.
  const reasons = step.reasons.filter((code) => code !== "cycle_dangerous");
  const cells = {
    when: [
      make("b", {}, stageOf(step)),
      make("small", {}, [step.date, step.shift, cycle].filter(Boolean).join(" · ")),
    ],
    chainage: step.chainage_m !== null && metres(step.chainage_m),
    readings: [Object.entries(step.highest).map(reading), reach ? make("small", {}, reach) : false],
    driven: step.driven_m
      ? step.overFrom === null
        ? metres(step.driven_m)
        : over(metres(step.driven_m))
      : false,
    allowed: step.allowed_m ? metres(step.allowed_m) : false,
    verdict: [shownAs(step, withheld).tag, make("small", {}, reasonsOf({ reasons }))],
  };
  const cell = (name) =>
    make("td", { className: `step-${name}`, "data-title": say(`history_column_${name}`) }, cells[name]);
  return make("tr", {}, COLUMNS.map(cell));
}

function stepTable(steps, limits, withheld) {
  const heading = (name) => make("th", {}, say(`history_column_${name}`));
  const rows = steps.map((step) => stepRow(step, limits, withheld)).reverse();
  return make(
    "table",
    "steps",
    make("thead", {}, make("tr", {}, COLUMNS.map(heading))),
    make("tbody", {}, rows),
  );
}

// The face's form, for the days that are typed here. `suggest` fills them until the user does.
function formTools(place, lifetime, refusal) {
  let isChosen = false;
  const days = ["from", "to"].map((name) =>
    make("input", { type: "date", name, oninput: () => (isChosen = true) }),
  );
  const request = {
    path: historyOf(RECORD, place).path,
    get query() {
      const period = days.filter(({ value }) => value).map(({ name, value }) => [name, value]);
      return [...historyOf(RECORD, place).query, ...period];
    },
  };
  const exports = exportsOf(request, lifetime, [say("view_history"), place.face], refusal);
  const labelled = days.map((day) => make("label", "inline", say(`history_${day.name}`), day));

  function suggest(steps) {
    const dates = steps.map(({ date }) => date?.match(/^\d{4}-\d\d-\d\d/)?.[0]).filter(Boolean);
    if (!isChosen) [days[0].value, days[1].value] = [dates[0] ?? "", dates.at(-1) ?? ""];
  }

  return { suggest, element: make("div", "card actions", labelled, exports.form(), exports.status) };
}

function historyView(source) {
  function build(_, lifetime, query) {
    const place = Object.fromEntries(query);
    const [alarm, body] = [make("div", { id: "lost", role: "alert" }), make("div", "lists")];
    const refusal = () => draftRefusal([watch.latest?.face.face ?? place].filter(hasDraft));
    const form = !source.isSample && formTools(place, lifetime, refusal);
    let pagesBack = 0;

    function pager(from, to, total) {
      const turn = (id, by, isPossible) =>
        button(
          say(`history_${id}`),
          () => {
            pagesBack += isPossible ? by : 0;
            changed();
          },
          { id, "aria-disabled": !isPossible },
        );
      const shown = say("history_steps", { from: count(from + 1), to: count(to), total: count(total) });
      return make("div", "actions", turn("earlier", 1, from > 0), turn("later", -1, to < total), hint(shown));
    }

    function contents({ face, limits, steps: all }) {
      const state = faceBanner(face, withheldFor(watch, !source.isSample && face.face));
      if (all.length === 0) return [state, hint(say("history_untested"))];
      pagesBack = Math.min(pagesBack, Math.ceil(all.length / STEPS_SHOWN) - 1);
      const to = all.length - pagesBack * STEPS_SHOWN;
      const from = Math.max(0, to - STEPS_SHOWN);
      const steps = placed(all).slice(from, to);
      if (form) form.suggest(steps);
      return [
        state,
        make(
          "div",
          "card",
          all.length > STEPS_SHOWN && pager(from, to, all.length),
          chainageChart(steps, limits),
        ),
        make("div", "card", stepTable(steps, limits, withheldFor(watch))),
      ];
    }

    function changed() {
      fill(alarm, lostBanner(watch));
      if (form) form.element.hidden = !watch.latest?.steps.length;
      const without = watch.latest === null ? say("history_unknown_face") : !watch.lost && say("connecting");
      keepingFocus(() => fill(body, watch.latest ? contents(watch.latest) : without && hint(without)));
    }

    const read = (_board, signal) => readHistory(source, place, signal);
    const watch = new Watch(lifetime, { request: boardOf(source), read, changed });
    changed();
    const links = make(
      "div",
      "actions links",
      make("a", { href: `#${source.boardView}` }, say("history_back")),
      form && mayActAs("technician") && make("a", { href: addressOf("shift", place) }, say("history_enter")),
    );
    const title = make("h2", {}, place.face, " ", make("small", {}, groundOf(place, "face")));
    return [
      alarm,
      source.isSample && sampleBanner(),
      make("div", "face-title", title, form && limitsChooser(lifetime, () => watch.restart()), links),
      body,
      form?.element,
    ];
  }
  return { role: source.role, live: true, under: source.boardView, build };
}

export const [faceHistory, sampleHistory] = [historyView(RECORD), historyView(SAMPLE)];
