// The boxes of one entry at a face. Whatever is typed goes straight into its draft.
import { checkbox, fill, folded, hint, keepingFocus, make, select } from "../dom.js";
import { nameOf, say, withUnit } from "../words.js";
import { BOXES, LAYOUT, RESIDUALS, boxId, hasGrid } from "./drafts.js";
import { holeGrid, numberBox } from "./hole_grid.js";

const CHOICES = { wet: ["no", "yes"], face_type: ["heading", "longwall", "crosscut"] };

// `edited` is called after each change to the draft.
export function entryForm(edited) {
  const element = make("fieldset", "entry");
  let [draft, isUntested, isUnfolded] = [undefined, false, false];

  const setter = (name) => (text) => (draft.boxes[name] = text);
  const has = (name) => BOXES[draft.stage].includes(name);
  const labelled = (name, title, control) =>
    has(name) && make("label", `box of-${name}`, make("span", {}, title), control);
  const box = (name, title = withUnit(name), properties = {}) =>
    labelled(name, title, numberBox(boxId(name), draft.boxes[name], setter(name), properties));

  function time() {
    const oninput = ({ target }) => setter("date")(target.value.replace("T", " "));
    const value = draft.boxes.date?.replace(" ", "T") ?? "";
    return labelled(
      "date",
      say("shift_time"),
      make("input", { id: boxId("date"), type: "datetime-local", value, oninput }),
    );
  }

  function choice(name, title) {
    const options = [
      ["", say(name === "face_type" ? "shift_same_kind" : "not_stated")],
      ...CHOICES[name].map((value) => [value, say(`shift_${name}_${value}`)]),
    ];
    const oninput = ({ target }) => setter(name)(target.value);
    return labelled(name, title, select(options, draft.boxes[name], { id: boxId(name), oninput }));
  }

  const flag = (name) =>
    has(name) &&
    checkbox(say(`shift_${name}`), Boolean(draft.boxes[name]), () => {}, {
      id: boxId(name),
      oninput: ({ target }) => setter(name)(target.checked ? "yes" : ""),
    });

  function stages() {
    const radio = (stage) =>
      make(
        "label",
        {},
        make("input", {
          type: "radio",
          name: "stage",
          id: `stage-${stage}`,
          value: stage,
          checked: stage === draft.stage,
          onchange: () => {
            draft.stage = stage;
            reshaped();
          },
        }),
        say(`stage_${stage}`),
      );
    return make("fieldset", "stages", make("legend", {}, say("shift_what")), Object.keys(BOXES).map(radio));
  }

  function more() {
    const details = folded(
      say("shift_more"),
      make(
        "div",
        "boxes",
        time(),
        box("cycle", nameOf("cycle"), { placeholder: say("shift_automatic") }),
        choice("face_type", nameOf("face_type")),
        box("face_length_m", say("shift_face_length")),
        box("depth_m"),
        // A phone's keypad for decimals has no minus sign.
        box("floor_elevation_m", withUnit("floor_elevation_m"), { inputMode: "text" }),
      ),
      flag("inclined"),
    );
    const isUsed = ["date", "cycle", ...LAYOUT].some((name) => draft.boxes[name]);
    return Object.assign(details, {
      open: isUnfolded || isUsed,
      ontoggle: () => (isUnfolded = details.open),
    });
  }

  const parts = () => [
    stages(),
    make("p", { id: "stage-hint", className: "hint" }, say("shift_one_at_a_time")),
    draft.stage.startsWith("regional") && hint(say(`shift_${draft.stage}_hint`)),
    make(
      "div",
      "boxes",
      box("chainage_m"),
      box("advance_m", say("shift_advance")),
      box("hole_depth_m", say("shift_shortest")),
      box("hole_angle_deg", say("shift_widest"), { placeholder: "0" }),
      box("holes"),
      choice("wet", say("shift_coal")),
      RESIDUALS.map((name) => box(name)),
    ),
    flag("undisturbed"),
    (isUntested || draft.boxes.first_cycle) && flag("first_cycle"),
    hasGrid(draft.stage) && holeGrid(draft, reshaped),
    make(
      "fieldset",
      "signs",
      make("legend", {}, say("shift_seen")),
      flag("precursor"),
      flag("structural_zone"),
      box("remark", say("shift_remark"), { inputMode: "text", maxLength: 200 }),
      hint(say("shift_remark_hint")),
    ),
    more(),
  ];

  // Nothing that was typed can be put out of sight, where it would not be sent.
  function guard() {
    const radios = [...element.querySelectorAll("[name=stage]")];
    for (const radio of radios) radio.disabled = !draft.fits(radio.value);
    element.querySelector("#stage-hint").hidden = !radios.some(({ disabled }) => disabled);
    for (const tick of element.querySelectorAll("[name=index]"))
      tick.disabled = draft.typedIndices.includes(tick.value);
  }

  function draw() {
    keepingFocus(() => fill(element, parts()));
    guard();
  }

  function reshaped() {
    draw();
    edited();
  }

  element.oninput = ({ target }) => {
    if (target.name) return; // a stage or an index, which `reshaped` sees to
    target.removeAttribute("aria-invalid");
    guard();
    edited();
  };

  // Enter goes on to the next reading. It never stores a test that is half typed.
  element.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing || !event.target.matches("input")) return;
    event.preventDefault();
    const stops = [...element.closest("form").querySelectorAll("input[inputmode], #store")].filter(
      (stop) =>
        stop === event.target || (stop.offsetParent && !(/^hole-.*depth/.test(stop.id) && stop.value)),
    );
    stops
      .find((stop) => event.target.compareDocumentPosition(stop) & Node.DOCUMENT_POSITION_FOLLOWING)
      ?.focus();
  };

  function show(shown, untested) {
    [draft, isUntested] = [shown, untested];
    draw();
  }

  return { element, show };
}
