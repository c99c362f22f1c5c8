// The boxes of one entry at a face. Whatever is typed goes straight into its draft.
import { checkbox, fill, folded, hint, keepingFocus, make, select } from "../dom.js";
import { nameOf, say, withUnit } from "../words.js";
import { BOXES, boxId, hasGrid } from "./drafts.js";
import { holeGrid, numberBox } from "./hole_grid.js";

const CHOICES = { wet: ["no", "yes"], face_type: ["heading", "longwall", "crosscut"] };

// `edited` is called after each change to the draft.
export function entryForm(edited) {
  const element = make("fieldset", "entry");
  let [draft, isUntested, isUnfolded] = [undefined, false, false];

  const setter = (name) => (text) => (draft.boxes[name] = text);
  const has = (name) => BOXES[draft.stage].includes(name);
  const labelled = (name, title, control) =>
    has(name) && make("label", `box ${name}`, make("span", {}, title), control);
  const number = (name, title = withUnit(name), properties = {}) =>
    labelled(name, title, numberBox(boxId(name), draft.boxes[name], setter(name), properties));
  const text = (name, title, properties) => number(name, title, { inputMode: "text", ...properties });

  function choice(name, title) {
    const options = [
      ["", say("not_stated")],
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
        number("cycle", nameOf("cycle"), { placeholder: say("shift_automatic") }),
        choice("face_type", nameOf("face_type")),
        number("face_length_m", say("shift_face_length")),
      ),
      flag("inclined"),
    );
    const isUsed = ["cycle", "face_type", "face_length_m", "inclined"].some((name) => draft.boxes[name]);
    return Object.assign(details, {
      open: isUnfolded || isUsed,
      ontoggle: () => (isUnfolded = details.open),
    });
  }

  const parts = () => [
    stages(),
    make("p", { id: "stage-hint", className: "hint" }, say("shift_one_at_a_time")),
    make(
      "div",
      "boxes",
      number("chainage_m"),
      number("advance_m", say("shift_advance")),
      number("hole_depth_m", say("shift_shortest")),
      number("hole_angle_deg", say("shift_widest"), { placeholder: "0" }),
      number("holes"),
      choice("wet", say("shift_coal")),
      text("date", say("shift_time"), { placeholder: say("shift_now") }),
    ),
    (isUntested || draft.boxes.first_cycle) && flag("first_cycle"),
    hasGrid(draft.stage) && holeGrid(draft, reshaped),
    make(
      "fieldset",
      "signs",
      make("legend", {}, say("shift_seen")),
      flag("precursor"),
      flag("structural_zone"),
      text("remark", say("shift_remark"), { maxLength: 200 }),
      hint(say("shift_remark_hint")),
    ),
    more(),
  ];

  // Nothing that was typed can be put out of sight, where it would not be sent.
  function guard() {
    const radios = [...element.querySelectorAll("[name=stage]")];
    for (const radio of radios) radio.disabled = !draft.fits(radio.value);
    element.querySelector("#stage-hint").hidden = !radios.some(({ disabled }) => disabled);
    for (const box of element.querySelectorAll("[name=index]"))
      box.disabled = draft.typedIndices.includes(box.value);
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
