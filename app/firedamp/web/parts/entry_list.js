// One kind's entries, newest first: finding, correcting, voiding, adding and exporting them.
import { call } from "../api.js";
import { button, hint, make, select } from "../dom.js";
import { count } from "../figures.js";
import { nameOf, say, unitOf } from "../words.js";
import { labelled, openDialog, voidDialog } from "./dialog.js";
import { exportsOf } from "./documents.js";
import * as entries from "./entry.js";
import { addDialog, correctDialog, provenance } from "./entry_boxes.js";
import { note } from "./outcomes.js";
import { panel } from "./panel.js";
import { refusal } from "./review.js";
import { settleDialog } from "./settling.js";

const [ON_A_PAGE, MOST_AT_ONCE] = [50, 5000];
const STATUS_TONES = { accepted: "plain", pending: "doubt", void: "failed" };

const statusTag = ({ status }) => make("span", `tag ${STATUS_TONES[status]}`, say(`status_${status}`));

function voidText({ void: { reason, by, at, replaced_by: successor } }) {
  const why = { settled: say("void_settled"), "read again": say("void_read_again") };
  const said = say("voided_by", {
    by,
    at: entries.timeText(at),
    reason: Object.hasOwn(why, reason) ? why[reason] : reason,
  });
  return successor ? `${said} ${say("replaced_by", { id: successor })}` : said;
}

function filterForm(kind, query, changed) {
  const keys = [...(kind?.names ?? []).toReversed(), "source", "id"];
  const first = keys.find((key) => query.has(key));
  const words = (key) => say(`find_by_${key}`) ?? nameOf(key);
  const by = select(
    keys.map((key) => [key, words(key)]),
    first,
    { id: "find-by" },
  );
  const text = make("input", { id: "find-text", type: "search", value: query.get(first) ?? "" });
  const statuses = Object.keys(STATUS_TONES).map((each) => [each, say(`status_${each}`)]);
  const status = select([["", say("all")], ...statuses], "", { id: "find-status", onchange: changed });
  const [from, to] = ["from", "to"].map((end) => make("input", { id: `find-${end}`, type: "date" }));
  const onsubmit = (event) => {
    event.preventDefault();
    changed();
  };
  const element = make(
    "form",
    { className: "finder", onsubmit },
    labelled(say("find_by"), by),
    labelled(say("find_text"), text),
    kind?.columns.some(({ name }) => name === "date") && [
      labelled(say("find_from"), from),
      labelled(say("find_to"), to),
    ],
    labelled(say("status"), status),
    make("button", {}, say("find_verb")),
  );
  const where = () => text.value.trim() && `${by.value}=${text.value.trim()}`;
  const conditions = () =>
    Object.entries({ where: where(), status: status.value, from: from.value, to: to.value }).filter(
      ([, value]) => value,
    );
  const showOnly = (key, value) => {
    [by.value, text.value] = [key, value];
    changed();
  };
  return { element, conditions, showOnly };
}

// `done(text, reply)` is told of each change, and should then `reload`.
export function entryList({ name, lifetime, query, done }) {
  const [kind, result] = [entries.kindCalled(name), panel(lifetime)];
  let starts = [0]; // of each page so far, the last id of the one before
  const filter = filterForm(kind, query, () => turnTo([0]));

  const listed = (conditions, after, limit, signal) =>
    call(
      { path: `record/${name}`, query: [...conditions, ...Object.entries({ newest: true, after, limit })] },
      { signal },
    );

  function open(entry) {
    if (entry.status === "pending") return settleDialog(lifetime, { ...entry, kind: name }, done);
    if (entry.status === "accepted" && kind) return correctDialog(lifetime, kind, entry, done);
    return openDialog(
      lifetime,
      say("entry_number", entry),
      provenance(entry),
      kind ? entries.cellList(entry.cells) : make("p", {}, entries.answerText(entry)),
      entry.void && note(voidText(entry)),
    );
  }

  function table(rows, ticked) {
    const columns = kind?.columns.filter((column) => rows.some((row) => column.name in row)) ?? [];
    const heading = (...words) => make("th", { scope: "col" }, words);
    const line = (entry) => {
      const { id, status, source } = entry;
      const onchange = ({ target }) => (target.checked ? ticked.add(id) : ticked.delete(id));
      const verb = kind ? say(`open_${status}`) : say("open_void");
      const lead = [
        make("input", {
          type: "checkbox",
          disabled: status === "void",
          onchange,
          "aria-label": say("tick_entry", { id }),
        }),
        button(verb, () => open(entry), { "aria-label": `${verb} ${say("entry_number", { id })}` }),
        make("span", {}, id),
      ];
      const origin = entries.originOf(entry);
      return make(
        "tr",
        { className: `is-${status}`, "data-entry": id },
        make("th", { scope: "row" }, make("div", {}, lead)),
        make("td", {}, statusTag(entry)),
        columns.map((column) => make("td", "value", entries.cellValue(column.name, entry[column.name]))),
        !kind && make("td", "value", entries.answerText(entry)),
        kind &&
          make(
            "td",
            {},
            source
              ? button(origin, () => filter.showOnly("source", source), {
                  className: "as-link",
                  tabIndex: -1,
                })
              : origin,
          ),
        make("td", {}, `${entry.entered_by} · ${entries.timeText(entry.entered_at)}`),
      );
    };
    const headings = [
      heading(say("find_by_id")),
      heading(say("status")),
      columns.map((column) => heading(nameOf(column.name), make("small", {}, unitOf(column.name)))),
      heading(say(kind ? "find_by_source" : "kind_answers")),
      heading(say("entered")),
    ];
    const whole = make(
      "table",
      {},
      make("thead", {}, make("tr", {}, headings)),
      make("tbody", {}, rows.map(line)),
    );
    return make("div", "entry-table", whole);
  }

  function voiding(conditions, ticked, signal) {
    const status = make("div", {});
    const voidThese = (ids) => {
      status.replaceChildren(ids.length > 0 ? "" : note(say("tick_some")));
      if (ids.length > 0) voidDialog(lifetime, ids, done);
    };
    async function voidAll() {
      const { rows, next } = await listed(conditions, 0, MOST_AT_ONCE, signal);
      if (next) status.replaceChildren(note(say("too_many_to_void", { count: count(MOST_AT_ONCE) })));
      else voidThese(rows.filter((row) => !row.void).map(({ id }) => id));
    }
    const failed = (error) => status.replaceChildren(refusal(error));
    const buttons = [
      button(say("void_ticked"), () => voidThese([...ticked])),
      conditions.length > 0 && button(say("void_found"), () => voidAll().catch(failed)),
    ];
    return { buttons, status };
  }

  function nothing(conditions) {
    if (conditions.length > 0) return hint(say("no_entry_found"));
    if (!kind) return hint(say("no_answers"));
    return hint(say("no_entries"), " ", entries.linkTo("import", say("go_import"), { kind: name }));
  }

  async function load(signal) {
    const conditions = filter.conditions();
    const { rows, next } = await listed(conditions, starts.at(-1), ON_A_PAGE, signal);
    const ticked = new Set();
    const { buttons, status } = voiding(conditions, ticked, signal);
    const exports = exportsOf({ path: `record/${name}`, query: [] }, signal, [entries.kindName(name)]);
    const turn = (words, to) => button(say(words), () => turnTo(to).then(() => result.element.focus()));
    filter.element.hidden = rows.length === 0 && conditions.length === 0;
    return [
      make(
        "div",
        "actions",
        // A face's test is several rows with rules of their own, and has its own view.
        kind && name !== "face" && button(say("add_entry"), () => addDialog(lifetime, kind, done)),
        rows.length > 0 && [buttons, kind && exports.download("xlsx"), exports.status],
      ),
      status,
      rows.length > 0 ? table(rows, ticked) : nothing(conditions),
      make(
        "div",
        "actions",
        starts.length > 1 && turn("newer_entries", starts.slice(0, -1)),
        next && turn("older_entries", [...starts, rows.at(-1).id]),
      ),
    ];
  }

  function turnTo(to) {
    starts = to;
    return result.run(load);
  }

  filter.element.hidden = true;
  result.run(load);
  return { element: [filter.element, result.element], reload: () => result.run(load) };
}
