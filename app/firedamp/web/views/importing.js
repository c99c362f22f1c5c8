// A ledger into the record: its kind, its columns, what it would change, and only then the import.
import { button, fill, hint, make } from "../dom.js";
import { count } from "../figures.js";
import { alike, kindCalled, kindName, linkTo, originOf, reasonsOf } from "../parts/entry.js";
import { Files } from "../parts/files.js";
import { note } from "../parts/outcomes.js";
import { recordView } from "../parts/record_view.js";
import { firstFew, review } from "../parts/review.js";
import { underLimits } from "../parts/sources.js";
import { Upload } from "../parts/upload.js";
import { setup } from "../setup.js";
import { headerName, listed, say } from "../words.js";

const files = new Files({ prompt: "pick_ledger" });
const upload = new Upload(files);
const NEXT_VIEWS = { points: "train", units: "drainage", drainage: "drainage", places: "places" };

let chosen; // the kind, which is never guessed

function tally({ ids, added, voided_before: voided, pending_count: pending }) {
  const figures = { rows: ids.length, added, known: ids.length - added - voided, voided, pending };
  const shown = Object.entries(figures).filter(([key, number]) => number > 0 || key === "added");
  const figure = ([key, number]) =>
    make("div", `count-${key}`, make("dt", {}, say(`tally_${key}`)), make("dd", {}, count(number)));
  return make("dl", "row-counts", shown.map(figure));
}

function waiting({ pending }) {
  const group = ([first, ...others]) =>
    make(
      "div",
      "withdrawn",
      make("b", {}, originOf(first)),
      others.length > 0 && [" ", make("small", {}, say("and_alike", { count: count(others.length) }))],
      reasonsOf(first),
    );
  return (
    pending.length > 0 && [
      make("h3", {}, say("import_pending")),
      hint(say("import_pending_advice")),
      firstFew(alike(pending), group),
    ]
  );
}

// What the user's own choices keep out of the rules' sight.
function setAside([{ columns, notes, texts }]) {
  const aside = [
    ...columns
      .filter(({ ignored, header }) => ignored && header !== "record_entry")
      .map(({ header, letter, samples }) =>
        say("aside_column", { header: headerName(header) || letter, cells: listed(samples) }),
      ),
    ...[...notes, ...texts].filter(({ ignored }) => ignored).map(({ text }) => say("aside_text", { text })),
  ];
  const items = aside.map((text) => make("li", {}, text));
  return items.length > 0 && [make("h3", {}, say("import_aside")), make("ul", "reasons", items)];
}

function build(lifetime, query) {
  const below = make("div", "stack");
  const offer = { name: new Map(underLimits()).get("model") };
  let current = new AbortController();
  lifetime.addEventListener("abort", () => current.abort());

  function choose(name) {
    // A heading may mean something else in another kind of ledger.
    if (name !== chosen) for (const file of files.held) upload.choices.of(file).reset();
    chosen = name;
    current.abort();
    current = new AbortController();
    for (const radio of kinds.querySelectorAll("input")) radio.checked = radio.value === name;
    fill(
      below,
      name
        ? upload.build({
            route: `record/${name}`,
            inspection: `record/${name}/inspect`,
            offer,
            lifetime: current.signal,
            answer,
          })
        : make("div", "card", files.picker(current.signal), hint(say("choose_kind_first"))),
    );
  }

  function misfit({ source, looks_like: others }) {
    const said = say("looks_like_other", {
      source,
      others: listed(others.map(kindName)),
      kind: kindName(chosen),
    });
    const take = (name) =>
      button(say("read_as_kind", { kind: kindName(name) }), () => {
        choose(name);
        kinds.querySelector(":checked").focus();
      });
    return make(
      "div",
      { className: "banner doubt misfit", role: "alert" },
      make("p", {}, said),
      others.map(take),
    );
  }

  function imported(reply) {
    const next = NEXT_VIEWS[chosen];
    return make(
      "div",
      { className: "imported", tabIndex: -1 },
      make("h2", {}, say("import_done", { kind: kindName(chosen) })),
      tally(reply),
      reply.warnings.map(({ message }) => note(message)),
      make(
        "p",
        "next-steps",
        reply.pending_count > 0 && linkTo("pending", say("go_pending")),
        linkTo("entries", say("go_entries"), { kind: chosen }),
        next && linkTo(next, say(`go_${next}`)),
      ),
      hint(say("import_another")),
    );
  }

  async function answer(request, signal, inspected) {
    const element = make("div", {});
    const isNeeded = ({ added, preview }) =>
      added > 0 ||
      upload.choices.query.some(([option]) => option !== "sheet") ||
      preview?.withdrawn_count > 0;
    const lead = (reply) => [
      make("h2", {}, say("import_preview", { kind: kindName(chosen) })),
      reply.misfits.map(misfit),
      tally(reply),
      !isNeeded(reply) && hint(say("import_nothing_new")),
      setAside(inspected),
      waiting(reply),
    ];
    const content = await review({
      request,
      signal,
      lead,
      conditions: ({ misfits }) =>
        misfits.slice(0, 1).map(() => say("tick_kind", { kind: kindName(chosen) })),
      verb: (reply) => isNeeded(reply) && say("import_verb"),
      done: (reply) => fill(element, imported(reply)).firstChild.focus(),
    });
    return fill(element, content);
  }

  const option = ({ name }) =>
    make(
      "label",
      "kind",
      make("input", { type: "radio", name: "kind", value: name, onchange: () => choose(name) }),
      make("span", {}, make("b", {}, kindName(name)), make("small", {}, say(`kind_${name}_about`))),
    );
  const kinds = make(
    "fieldset",
    "card kinds",
    make("legend", {}, say("which_kind")),
    setup.kinds.map(option),
  );
  choose(kindCalled(query.get("kind"))?.name ?? chosen);
  return [kinds, below];
}

export const importing = recordView(build, { files });
