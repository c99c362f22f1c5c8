// Saying what a pending entry meant. Nothing is chosen beforehand, and what is left unsaid stays pending.
import { fill, hint, make, select } from "../dom.js";
import { nameOf, say } from "../words.js";
import { changeDialog, labelled, mustSay } from "./dialog.js";
import {
  amendment,
  cellList,
  cellName,
  entryNumbered,
  kindCalled,
  kindName,
  originOf,
  reasonText,
} from "./entry.js";
import { boxes } from "./entry_boxes.js";
import { refusal } from "./review.js";

const NOTE = "note_row"; // the header of a note outside the table

// Each question has an `element`, and `answer(said)`, which adds to the settlement.
// An option is its words, a function that adds its answer, and any further controls.
function oneOf(id, options, required = false) {
  const further = make("div", "further");
  let chosen;
  const radios = Object.entries(options).map(([value, option]) => {
    const onchange = () => fill(further, (chosen = option).controls);
    const radio = make("input", { type: "radio", name: `answer-${id}`, value, required, onchange });
    return option && make("label", "check", radio, option.words);
  });
  return { element: [make("div", "options", radios), further], answer: (said) => chosen?.answer(said) };
}

function correction(header, cell) {
  const input = make("input", { name: "corrected", value: cell, autocomplete: "off" });
  return {
    element: labelled(cellName(header), input, say("blank_removes")),
    answer(said) {
      if (input.value.trim() !== String(cell)) said.cells[header] = input.value.trim() || null;
    },
  };
}

function meaningOf(header, kind) {
  const unit = make("select", { name: "unit" });
  const unitBox = Object.assign(labelled(say("its_unit"), unit), { hidden: true });
  const onchange = () => {
    const units = kind.columns.find(({ name }) => name === meaning.value)?.units ?? [];
    // With a choice of units none is taken for granted: kPa read as MPa may still look plausible.
    const options = [["", say("choose")], ...units.map((each) => [each, each])];
    fill(
      unit,
      options.map(([value, text]) => new Option(text, value)),
    );
    [unitBox.hidden, unit.required] = [units.length < 2, units.length > 1];
  };
  const meanings = kind.columns.map(({ name }) => [name, nameOf(name)]);
  const meaning = select([["", say("choose")], ...meanings], "", {
    name: "meaning",
    required: true,
    onchange,
  });
  return {
    words: say("settle_rename", { header: cellName(header) }),
    controls: make("div", "box-grid", labelled(say("it_holds"), meaning), unitBox),
    answer(said) {
      said.rename.push(`${header}=${meaning.value}`);
      if (unit.value) said.unit.push(`${header}=${unit.value}`);
    },
  };
}

function unread({ header, cell, settle }, { kind, id }) {
  const [isNote, isColumn] = [header === NOTE, settle.ignore[0] !== cell];
  const corrected = correction(header, cell);
  const hasPrecursor = kind.columns.some(({ name }) => name === "precursor");
  return oneOf(id, {
    danger: !isNote &&
      !isColumn &&
      hasPrecursor && {
        words: say("settle_danger"),
        answer: (said) => Object.assign(said.cells, { [header]: null, precursor: "yes" }),
      },
    rename: !isNote && meaningOf(header, kind),
    correct: !isNote && {
      words: say("settle_correct"),
      controls: corrected.element,
      answer: corrected.answer,
    },
    ignore: {
      words: isColumn
        ? say("settle_ignore_column", { header: cellName(header) })
        : say("settle_ignore", { cell }),
      answer: (said) => said.ignore.push(...settle.ignore),
    },
  });
}

function unreadSheet({ cell, settle }, { id }) {
  const ignore = {
    words: say("settle_ignore_sheet", { cell }),
    answer: (said) => said.ignore.push(...settle.ignore),
  };
  const { element, answer } = oneOf(id, { ignore });
  return { element: [hint(say("sheet_advice")), element], answer };
}

function badCells({ settle }) {
  const each = Object.entries(settle.cells).map(([header, cell]) => correction(header, cell));
  return {
    element: make(
      "div",
      "box-grid",
      each.map(({ element }) => element),
    ),
    answer: (said) => each.forEach(({ answer }) => answer(said)),
  };
}

function listedElsewhere({ header, cell }) {
  return correction(header, cell);
}

function futureDate(reason) {
  const { element, answer } = badCells(reason);
  return { element: [element, hint(say("future_advice"))], answer, mayBeSilent: true };
}

function noPlace(_, { kind }) {
  const form = boxes(kind.columns.filter(({ name }) => kind.names.includes(name)));
  return { element: form.element, answer: (said) => Object.assign(said.cells, form.changed()) };
}

function changed({ cell: earlier }, { kind, id, entry, lifetime }) {
  const other = make("div", {});
  const differing = ({ cells }) =>
    Object.keys(cells).filter((h) => String(cells[h]) !== String(entry.cells[h]));
  entryNumbered(kind.name, Number(earlier), lifetime).then(
    (found) =>
      fill(
        other,
        hint(say("earlier_entry", found), " · ", originOf(found)),
        cellList(found.cells, differing(found)),
      ),
    (error) => fill(other, refusal(error)),
  );
  const option = (replace, words) => ({ words, answer: (said) => Object.assign(said, { replace }) });
  const { element, answer } = oneOf(id, {
    keep: option(false, say("settle_keep")),
    replace: option(true, say("settle_replace", { id: earlier })),
  });
  return { element: [other, element], answer };
}

function backdated(_, { id }) {
  const date = make("input", { name: "corrected", required: true, autocomplete: "off" });
  const options = {
    correct: {
      words: say("settle_redate"),
      controls: labelled(cellName("date"), date),
      answer: (said) => Object.assign(said.cells, { date: date.value.trim() }),
    },
    stands: { words: say("settle_backdated"), answer() {} },
  };
  return { ...oneOf(id, options, true), mayBeSilent: true };
}

// Any settlement ends such a doubt, so none is sent until the user has said that the row stands.
function standsAsItIs({ code }, { kind, id }) {
  const words = say(`settle_${code}`, { kind: kindName(kind.name) }) ?? say("settle_as_it_is");
  return { ...oneOf(id, { stands: { words, answer() {} } }, true), mayBeSilent: true };
}

const QUESTIONS = {
  unread,
  unread_sheet: unreadSheet,
  bad_value: badCells,
  future_date: futureDate,
  no_place: noPlace,
  listed_elsewhere: listedElsewhere,
  changed,
  backdated,
};

export function settleDialog(lifetime, entry, done) {
  const kind = kindCalled(entry.kind);
  const questions = entry.reasons.map((reason, id) =>
    (QUESTIONS[reason.code] ?? standsAsItIs)(reason, { kind, id, entry, lifetime }),
  );
  const reason = make("input", { name: "reason", maxLength: 1000, autocomplete: "off" });

  function request() {
    const said = { cells: {}, ignore: [], rename: [], unit: [] };
    const silence = JSON.stringify(said);
    for (const { answer } of questions) answer(said);
    if (JSON.stringify(said) === silence && !questions.some((each) => each.mayBeSilent))
      mustSay("answer_something");
    return amendment(entry.id, "settle", { ...said, reason: reason.value.trim() || null });
  }

  const asked = ({ element }, at) =>
    make("fieldset", "question", make("legend", {}, reasonText(entry.reasons[at])), element);
  changeDialog(lifetime, {
    title: say("settle_entry", entry),
    content: [
      hint(originOf(entry)),
      cellList(
        entry.cells,
        entry.reasons.map(({ header }) => header),
      ),
      questions.map(asked),
      labelled(say("reason_optional"), reason),
    ],
    request,
    verb: say("settle_verb"),
    done: (reply) => done(say("entry_settled", entry), reply),
  });
}
