// A test's readings: a table of depths for each hole.
import { button, checkbox, hint, make } from "../dom.js";
import { nameOf, say, unitOf, withUnit } from "../words.js";
import { INDICES, cellId, newHole, suggestedDepth } from "./drafts.js";

export const indexName = (index) => say(`index_${index}`) ?? nameOf(index);

// Not of type "number", which would hand a typo over as a blank.
export const numberBox = (id, value, typed, properties) =>
  make("input", {
    id,
    value: value ?? "",
    inputMode: "decimal",
    enterKeyHint: "next",
    autocomplete: "off",
    maxLength: 40,
    oninput: ({ target }) => typed(target.value),
    ...properties,
  });

function holeTable(draft, hole, at) {
  const columns = ["hole_depth_m", ...draft.indices];
  const heading = (name) => make("th", {}, indexName(name), make("small", {}, unitOf(name)));
  const line = (row, number) =>
    columns.map((name) => {
      const title = say("shift_cell", { hole: at + 1, line: number + 1, name: withUnit(name) });
      const box = numberBox(cellId(at, number, name), row[name], (text) => (row[name] = text), {
        "aria-label": title,
      });
      return make("td", {}, box);
    });
  const angle = numberBox(cellId(at, 0, "hole_angle_deg"), hole.angle, (text) => (hole.angle = text), {
    placeholder: "0",
    "aria-label": `${say("shift_hole", { hole: at + 1 })} ${withUnit("hole_angle_deg")}`,
  });
  return make(
    "div",
    "hole",
    make(
      "div",
      "heading",
      make("h3", {}, say("shift_hole", { hole: at + 1 })),
      make("label", "inline", withUnit("hole_angle_deg"), angle),
    ),
    make(
      "table",
      {},
      make("thead", {}, make("tr", {}, columns.map(heading))),
      make(
        "tbody",
        {},
        hole.rows.map((row, number) => make("tr", {}, line(row, number))),
      ),
    ),
  );
}

// `reshaped` is called when the grid has other columns, holes or depths.
export function holeGrid(draft, reshaped) {
  const choice = (index) =>
    checkbox(
      index.startsWith("cuttings") ? `${indexName(index)} (${unitOf(index)})` : indexName(index),
      draft.indices.includes(index),
      (ticked) => {
        draft.indices = INDICES.filter((each) => (each === index ? ticked : draft.indices.includes(each)));
        reshaped();
      },
      { id: `index-${index}`, name: "index", value: index },
    );

  function addHole() {
    draft.holes.push(newHole(draft.holes.at(-1).rows.map((row) => row.hole_depth_m)));
    reshaped();
  }

  function addDepth() {
    for (const { rows } of draft.holes) rows.push({ hole_depth_m: suggestedDepth(rows.length) });
    reshaped();
  }

  return [
    make("fieldset", "indices", make("legend", {}, say("shift_indices")), INDICES.map(choice)),
    hint(say("shift_grid_hint")),
    make(
      "div",
      "holes",
      draft.holes.map((hole, at) => holeTable(draft, hole, at)),
    ),
    make(
      "div",
      "actions",
      button(say("shift_add_hole"), addHole, { id: "add-hole" }),
      button(say("shift_add_depth"), addDepth, { id: "add-depth" }),
    ),
  ];
}
