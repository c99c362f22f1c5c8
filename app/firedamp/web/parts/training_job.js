// A training as it runs, and then its result beside the active model.
import { QUICK_SECONDS, call } from "../api.js";
import { button, fill, folded, hint, lines, make } from "../dom.js";
import { count, percent } from "../figures.js";
import { label, say, valueOf, worded } from "../words.js";
import { linkTo } from "./entry.js";
import { messageOf, note, warningList } from "./outcomes.js";
import { refusal } from "./review.js";

const POLL_MILLISECONDS = 400;
const SCORES = { rmse: 3, mae: 3, brier: 4, auc: 3 }; // with their decimals
const SHARES = ["coverage", "caught", "false_alarms", "cleared_share", "false_clear_rate"];

export const modelTitle = ({ task, name }) => `${label("task", task)} · ${valueOf(name)}`;

function sideBySide(title, pair) {
  const sides = [pair.new, pair.active].map(({ scores, clearing }) => ({ ...scores, ...clearing }));
  const shown = (key, value) =>
    typeof value !== "number" ? "–" : key in SCORES ? value.toFixed(SCORES[key]) : percent(value);
  const line = (key) =>
    make(
      "tr",
      {},
      make("th", { scope: "row" }, label("card", key)),
      sides.map((side) => make("td", {}, shown(key, side[key]))),
    );
  const keys = [...Object.keys(SCORES), ...SHARES].filter((key) =>
    sides.some((side) => typeof side[key] === "number"),
  );
  const headings = [say(title, { count: count(pair.rows) }), say("new_version"), say("active_version")];
  return make(
    "table",
    "side-by-side",
    make(
      "thead",
      {},
      make(
        "tr",
        {},
        headings.map((text) => make("th", { scope: "col" }, text)),
      ),
    ),
    make("tbody", {}, keys.map(line)),
  );
}

function compared(comparison) {
  if (!comparison) return hint(say("nothing_to_compare"));
  const { all_rows: every, unseen_rows: unseen, summary } = comparison;
  return [
    make("h3", {}, say("comparison_title")),
    make("p", {}, summary),
    make(
      "div",
      "comparisons",
      every && sideBySide("on_all_rows", every),
      unseen && unseen.rows < every.rows && sideBySide("on_unseen_rows", unseen),
    ),
    every && hint(say("comparison_key")),
  ];
}

export const objectionNotes = (objections) =>
  objections.map(({ message }) => note(say("objection", { clause: worded(message) })));

function failed({ error }) {
  const fromRecord = [say("train_needs_points"), " ", linkTo("import", say("go_import"), { kind: "points" })];
  return [
    make("p", { className: "refusal", role: "alert" }, worded(error.message)),
    make("p", {}, error.code === "no_points" ? fromRecord : say("train_failed_advice")),
  ];
}

// `actions(job)` gives the buttons for a version that was stored.
function outcome(job, actions) {
  const { status, summary, warnings, objections, comparison, reading } = job;
  return [
    status === "failed" && failed(job),
    status === "succeeded" && [
      make("p", {}, make("b", {}, summary)),
      objectionNotes(objections),
      warnings.length > 0 && warningList(warnings),
      compared(comparison),
      make("div", "actions", actions(job)),
    ],
    reading.length > 0 && folded(say("rows_as_read"), make("div", "hint", lines(reading.map(worded)))),
  ];
}

const pause = () => new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));

// A job goes on without the page, so a lost connection is only waited out.
export function jobPanel(lifetime, { actions, ended }) {
  const element = make("div", { id: "job", className: "card", tabIndex: -1, hidden: true });
  let followed;

  async function follow(first) {
    let job = (followed = first);
    const ask = (method) =>
      call({ path: `train/jobs/${job.id}`, method }, { signal: lifetime, seconds: QUICK_SECONDS });
    const [stage, share, trouble] = [make("span", { role: "status" }), make("b", {}), make("div", {})];
    const bar = make("progress", { max: 1, "aria-label": say("train_progress") });
    const stop = button(say("train_stop"), () =>
      ask("DELETE").catch((error) => fill(trouble, refusal(error))),
    );
    const running = make("div", "running", bar, share, stop);
    fill(
      element,
      make("h2", {}, say("training_of", { model: modelTitle(job) })),
      make("p", {}, stage),
      running,
      trouble,
    );
    element.hidden = false;

    while (job.status === "running") {
      if (stage.textContent !== job.stage) fill(stage, job.stage); // or it would be read out anew
      bar.value = job.progress;
      fill(share, `${Math.floor(100 * job.progress)}%`);
      await pause();
      try {
        job = await ask("GET");
        fill(trouble);
      } catch (error) {
        const isLost = error.status < 500;
        fill(trouble, isLost ? refusal(error) : note(say("train_unheard", { cause: messageOf(error) })));
        if (isLost) return;
      }
      if (lifetime.aborted || followed !== first) return;
    }
    fill(stage, job.stage);
    if (document.activeElement === stop) element.focus();
    running.replaceWith(make("div", {}, outcome(job, actions)));
    if (first.status === "running") ended();
  }

  function clear() {
    followed = undefined;
    fill(element).hidden = true;
  }

  return { element, follow, clear };
}
