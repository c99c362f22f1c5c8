// How each column of a file was read, with the drop-downs that change it.
import { checkbox, hint, make, select } from "../dom.js";
import { cellText } from "../figures.js";
import { headerName, listed, nameOf, say } from "../words.js";
import { IGNORE } from "./choices.js";
import { longList } from "./long_list.js";

export const needsALook = ({ problem, columns, notes, texts = [] }) =>
  Boolean(problem) ||
  columns.some((column) => column.problem || column.doubtful_cells.length > 0) ||
  [...notes, ...texts].some((each) => !each.ignored);

function unitName(unit) {
  const [scale, absolute] = unit.split(" ");
  return absolute ? say("unit_absolute", { unit: scale }) : (say(`unit_${unit}`) ?? unit);
}

function card(column, meanings, id, choices, changed) {
  const {
    letter,
    header,
    key,
    meaning,
    ignored,
    unit,
    units,
    problem,
    bad_cells: bad,
    doubtful_cells: doubtful,
  } = column;
  const title = header ? headerName(header) : say("no_heading");
  const dropDown = (kind, options, value, choose) =>
    select(options, value, {
      id: `${kind}-${id}-${letter}`,
      disabled: !key,
      "aria-label": say(`${kind}_of`, { column: `${letter} ${title}` }),
      onchange: ({ target }) => changed(() => choose(target.value)),
    });
  const undo = choices.meanings.has(key) ? [["", say("automatic")]] : meaning ? [] : [["", say("not_read")]];
  // A meaning that was chosen under another model is shown, though this one may not read it.
  const chosen = ignored ? IGNORE : (meaning ?? choices.meanings.get(key) ?? "");
  // Ignoring comes last, so that the arrow keys never pass through it on the way to a meaning.
  const names = [...new Set([...meanings, chosen, IGNORE])].filter(Boolean);
  const meaningOptions = [
    ...undo,
    ...names.map((name) => [name, name === IGNORE ? say("ignore") : nameOf(name)]),
  ];
  const unstated = choices.units.has(key)
    ? [["", say("automatic")]]
    : unit
      ? []
      : [["", say("unit_unstated")]];
  const faults = [
    problem,
    doubtful.length > 0 && say("may_state_danger", { cells: listed(doubtful) }),
    bad > 0 && say("bad_cells", { count: bad }),
  ];
  return make(
    "div",
    `column ${problem || doubtful.length > 0 ? "doubtful" : meaning ? "read" : "unread"}`,
    make("div", "heading", make("span", "letter", letter), make("b", {}, title)),
    make("small", "samples", column.samples.map((cell) => cellText(cell)).join(" · ") || "–"),
    dropDown("meaning", meaningOptions, chosen, (value) => choices.setMeaning(key, value)),
    units.length > 0 &&
      dropDown("unit", [...unstated, ...units.map((each) => [each, unitName(each)])], unit ?? "", (value) =>
        choices.setUnit(key, value),
      ),
    faults.filter(Boolean).map((text) => make("small", "fault", text)),
    !key && make("small", {}, say("needs_own_heading")),
  );
}

// Each unread remark or sheet is set aside by itself, so that no other is ignored unseen with it.
function textBoxes(texts, id, choices, changed) {
  const byKey = new Map(texts.map((text) => [text.key, text]));
  const inFileOrder = [...byKey.values()].sort((a, b) => a.row - b.row || a.key.localeCompare(b.key));
  const words = ({ kind, text, header, row, rows }) =>
    kind === "sheet"
      ? say("ignore_sheet", { text })
      : say(rows > 1 ? "ignore_remarks" : "ignore_remark", { text, header: headerName(header), row, rows });
  return inFileOrder.map((text) =>
    checkbox(
      words(text),
      choices.ignoredTexts.has(text.key),
      (ticked) => changed(() => choices.setIgnored(text, ticked)),
      { id: `text-${id}-${encodeURIComponent(text.key)}` },
    ),
  );
}

// `changed` is given a function that makes the change.
export function fileReading(file, id, choices, changed) {
  const { sheet, sheets, columns, meanings, notes, texts = [], overview } = file;
  const sheetOptions = [...(sheet ? [] : [["", say("choose")]]), ...sheets.map((each) => [each, each])];
  const onchange = ({ target }) => changed(() => choices.reset(target.value));
  const noteBox = ({ key, row, text, ignored }) =>
    checkbox(
      say("ignore_note", { row: say("row_number", { row }), text }),
      ignored,
      (ticked) => changed(() => choices.setMeaning(key, ticked && IGNORE)),
      { id: `note-${id}-${row}` },
    );
  const boxes = [...notes.map(noteBox), ...textBoxes(texts, id, choices, changed)];
  return make(
    "section",
    {},
    sheets.length > 1 &&
      make(
        "label",
        "inline",
        say("sheet"),
        select(sheetOptions, sheet ?? "", { id: `sheet-${id}`, onchange }),
      ),
    hint(overview.join(" ")),
    make(
      "div",
      "columns",
      columns.map((column) => card(column, meanings, id, choices, changed)),
    ),
    longList(choices, say("texts_to_settle"), boxes.length, make("div", "remarks", boxes)),
  );
}
