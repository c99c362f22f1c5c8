// A model's stored versions: their reports, the choice of the active one, and where it leads.
import { call } from "../api.js";
import { chooseFor } from "../chooser.js";
import { button, fill, hint, make } from "../dom.js";
import { count, exactly } from "../figures.js";
import { setup } from "../setup.js";
import { label, language, listed, say, worded } from "../words.js";
import { openDialog } from "./dialog.js";
import { exportsOf } from "./documents.js";
import { linkTo } from "./entry.js";
import { note, warningList } from "./outcomes.js";
import { consent, refusal } from "./review.js";
import { modelTitle, objectionNotes } from "./training_job.js";

const about = ({ task, name }, path, version) => ({
  path: `models/${task}${path}`,
  query: [["model", name], ...(version ? [["version", version]] : [])],
});

const localTime = (time) =>
  new Date(time).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });

// Among a card's ledgers, the record's points go by this name.
const sourceText = (source) =>
  listed(source.split(", ").map((name) => (name === "record" ? say("train_on_record") : name)));

// `of` is a task, a name and a version. A job also has its `objections` and its `comparison`.
export function activateDialog(lifetime, of, done) {
  const { version, objections = [], comparison } = of;
  const caveats = make("div", {});
  const decision = make("div", {});
  const request = { ...about(of, "/activate"), body: JSON.stringify({ version }) };
  const dryRun = { ...request, query: [...request.query, ["dry_run", true]] };
  const tryOut = () => call(dryRun, { signal: lifetime });
  function ask({ warnings }, notice) {
    const conditions = [
      say("tick_activate"),
      objections.length > 0 && say("tick_objections"),
      warnings.length > 0 && say("tick_forgotten"),
    ];
    fill(
      decision,
      notice && note(notice),
      warnings.length > 0 && [note(worded(warnings[0].message)), warningList(warnings.slice(1))],
      consent(conditions.filter(Boolean), say("activate_verb"), () => activate(warnings)),
    );
    decision.querySelector("input").focus();
  }
  async function activate(seen) {
    const latest = await tryOut();
    if (JSON.stringify(latest.warnings) !== JSON.stringify(seen)) return ask(latest, say("versions_moved"));
    await call(request);
    dialog.close();
    return done(say("activated", { version, model: modelTitle(of) }));
  }
  const dialog = openDialog(
    lifetime,
    say("activate_title", { model: modelTitle(of) }),
    make("p", {}, say("activate_meaning", { version })),
    [of.summary, comparison?.summary].map((text) => text && make("p", {}, text)),
    objectionNotes(objections),
    of.no_skill && note(label("reason", "no_skill")),
    caveats,
    decision,
  );
  tryOut().then(ask, (error) => fill(decision, refusal(error)));
  call(about(of, "", version), { signal: lifetime }).then(
    ({ warnings }) =>
      caveats.append(
        warningList(warnings.map(({ code }) => ({ message: label("reason", code) ?? say("other_reason") }))),
      ),
    (error) => caveats.append(refusal(error)),
  );
}

export function reportButton(lifetime, of) {
  const fileName = [say("view_report"), label("task", of.task), of.version];
  const exports = exportsOf(about(of, "/report", of.version), lifetime, fileName);
  return [exports.form(say("read_report")), exports.status];
}

function onward({ task, name }) {
  const offer = setup.offers.find((each) => each.task === task && each.name === name && each.model);
  if (!offer) return setup.faults.map(note);
  const to = (view) =>
    Object.assign(linkTo(view, say(`go_${view}`)), { onclick: () => chooseFor(view, offer) });
  const [estimates, hasPlan] = [task !== "outburst", offer.inputs.some((input) => input.name === "east_m")];
  return [
    make("p", "next-steps", estimates && to("profile"), estimates && hasPlan && to("map"), to("check")),
    estimates && !hasPlan && hint(say("map_needs_coordinates")),
  ];
}

function versionLine(each, lifetime, done) {
  const { version, active, error, rows, trained_at: trainedAt, source } = each;
  const metric = ["rmse", "brier"].find((key) => key in each);
  const facts = error
    ? make("span", "fault", error)
    : make(
        "small",
        {},
        [
          localTime(trainedAt),
          sourceText(source),
          say("rows_summary", { count: count(rows) }),
          metric && `${label("card", metric)} ${exactly(each[metric])}`,
        ]
          .filter(Boolean)
          .join(" · "),
      );
  const activate = button(say("activate_open"), () => activateDialog(lifetime, each, done), {
    "aria-label": `${say("activate_open")} ${version}`,
  });
  return make(
    "div",
    { className: "version", "data-version": version },
    make(
      "div",
      {},
      make("b", {}, version),
      " ",
      active && make("span", "tag plain", say("is_active")),
      make("div", {}, facts),
    ),
    make("div", "actions", !error && reportButton(lifetime, each), !error && !active && activate),
  );
}

export async function versionList(model, lifetime, signal, done) {
  const { active, versions } = await call(about(model, "/versions"), { signal });
  return [
    make("h2", {}, say("versions_of", { model: modelTitle(model) })),
    active ? onward(model) : hint(say(versions.length > 0 ? "none_active" : "no_versions")),
    versions.map((each) => versionLine(each, lifetime, done)),
    versions.length > 1 && hint(say("versions_differ")),
  ];
}
