// The control room's board: every face, section and unit, worst first.
import { fill, hint, keepingFocus, make } from "../dom.js";
import { count, exactly, quantity, range } from "../figures.js";
import { exportsOf } from "../parts/documents.js";
import { draftRefusal, facesWithDrafts } from "../parts/drafts.js";
import { outcomeName, tag } from "../parts/outcomes.js";
import { RECORD, SAMPLE, addressOf, boardOf, groundOf, limitsChooser } from "../parts/sources.js";
import {
  faceTile,
  lostBanner,
  metres,
  sampleBanner,
  shownAs,
  tile,
  timeOfDay,
  withheldFor,
  worstFirst,
} from "../parts/tiles.js";
import { Watch } from "../parts/watch.js";
import { label, listed, named, nameOf, say, valueOf, worded } from "../words.js";

const PENDING_SHOWN = 8;
const VERDICTS = ["danger", "undetermined", "no_danger_indicated"];

const joined = (texts) => texts.filter(Boolean).join(" · ");

// As measured, since a board that rounded could put a value on the wrong side of its limit.
const measured = (name, value) => value !== null && named(nameOf(name), quantity(name, value, [value]));

const sectionFacts = (section, isWithheld) => [
  measured("gas_pressure_mpa", section.max_gas_pressure_mpa),
  measured("gas_content_m3_t", section.max_gas_content_m3_t),
  section.valid_to_depth_m !== null &&
    !isWithheld &&
    say("board_holds_to", { metres: metres(section.valid_to_depth_m) }),
];

const stretch = ([from, to]) => range(exactly(from), metres(to));

const unitFacts = (unit) => [
  unit.from_m !== null && unit.to_m !== null && stretch([unit.from_m, unit.to_m]),
  measured("residual_content_m3_t", unit.max_residual_content_m3_t),
  unit.failed_ranges_m?.length > 0 &&
    say("board_failed_at", { ranges: listed(unit.failed_ranges_m.map(stretch)) }),
];

const group = (name, className, tiles) =>
  tiles.length > 0 &&
  make("section", { id: name }, make("h2", {}, label("sheet", name)), make("div", className, tiles));

function tally({ faces, pending_count: pending }, withheld) {
  const counted = (verdict) => {
    const number = faces.filter(
      (face) => face.verdict === verdict && !shownAs(face, withheld(face)).isWithheld,
    ).length;
    return number > 0 && tag(verdict, `${outcomeName(verdict)} ${count(number)}`);
  };
  const waiting = pending > 0 && tag("undetermined", `${label("sheet", "pending")} ${count(pending)}`);
  return [VERDICTS.map(counted), waiting];
}

function pendingList({ pending, pending_count: total }) {
  const item = ({ id, kind, place, reasons }) =>
    make(
      "li",
      {},
      make("b", {}, joined([say("board_entry", { id }), label("sheet", kind), groundOf(place)])),
      " ",
      reasons.map(({ message }) => worded(message)).join(" "),
    );
  return (
    total > 0 &&
    make(
      "section",
      { id: "waiting" },
      make("h2", {}, label("sheet", "pending")),
      make(
        "div",
        "banner doubt",
        make("p", {}, say("board_pending", { count: count(total) })),
        make("ul", "reasons", pending.slice(0, PENDING_SHOWN).map(item)),
        make("p", {}, make("a", { href: "#pending" }, say("board_to_pending"))),
      ),
    )
  );
}

function modelList(models) {
  const title = ({ task, name, version, demo }) =>
    named(label("task", task), demo ? valueOf("demo") : `${valueOf(name)} ${version}`);
  return make(
    "section",
    { id: "in-service" },
    make("h2", {}, say("board_models")),
    hint(models.map(title).join(say("semicolon")) || say("board_no_models")),
  );
}

const nothingYet = () =>
  make(
    "div",
    "card",
    make("p", {}, say("board_empty")),
    make(
      "p",
      "actions links",
      make("a", { href: "#shift" }, say("board_to_shift")),
      make("a", { href: "#import" }, say("board_to_import")),
      make("a", { href: "#sample" }, say("board_to_sample")),
    ),
  );

function contents(source, watch, withheld) {
  const { faces, sections, units, models } = watch.latest;
  const shared = { withheld: withheldFor(watch), mark: source.isSample && say("sample_mark") };
  const ofFace = (face) =>
    faceTile(face, {
      ...shared,
      withheld: withheld(face),
      href: addressOf(source.faceView, face.face),
    });
  const ofGround = (own, facts) => (result) => tile(result, own, { ...shared, facts });
  return [
    faces.length === 0 && nothingYet(),
    group("faces", "tiles", worstFirst(faces).map(ofFace)),
    pendingList(watch.latest),
    make(
      "div",
      "ground-tiles",
      group("sections", "tiles small", worstFirst(sections).map(ofGround("section", sectionFacts))),
      group("units", "tiles small", worstFirst(units).map(ofGround("unit", unitFacts))),
    ),
    !source.isSample && modelList(models),
  ];
}

function tools(lifetime, changed) {
  const request = {
    path: RECORD.path,
    get query() {
      return RECORD.query();
    },
  };
  const exports = exportsOf(request, lifetime, [say("view_board")], () => draftRefusal(facesWithDrafts()));
  const sheet = fill(exports.form(), say("board_sheet"));
  return [limitsChooser(lifetime, changed), sheet, exports.download("xlsx"), exports.status];
}

function boardView(source) {
  function build(_, lifetime) {
    const [alarm, counts, body] = [
      make("div", { id: "lost", role: "alert" }),
      make("div", "tally"),
      make("div", "lists"),
    ];
    const time = make("span", { id: "heard" });

    const withheld = ({ face }) => withheldFor(watch, !source.isSample && face);

    function changed() {
      fill(alarm, lostBanner(watch));
      fill(counts, watch.latest && !watch.lost && tally(watch.latest, withheld));
      if (watch.lost) fill(time);
      const waiting = !watch.lost && hint(say("connecting"));
      keepingFocus(() => fill(body, watch.latest ? contents(source, watch, withheld) : waiting));
    }

    const heard = () =>
      fill(time, !source.isSample && !watch.lost && say("board_heard", { time: timeOfDay(watch.heardAt) }));
    const watch = new Watch(lifetime, { request: boardOf(source), changed, heard });
    changed();
    const actions = make("div", "actions", !source.isSample && tools(lifetime, () => watch.restart()));
    return [alarm, source.isSample && sampleBanner(), make("div", "summary", counts, time, actions), body];
  }
  return { role: source.role, live: true, build };
}

export const [board, sample] = [boardView(RECORD), boardView(SAMPLE)];
