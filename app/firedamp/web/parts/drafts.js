// What a technician has typed and the record does not have yet. It stays on the device, under its
// own face, until it is stored or thrown away.
import { keep, kept } from "../memory.js";
import { listed, say } from "../words.js";
import { namesOf } from "./sources.js";

// Two mines may be served under one host.
const PREFIX = `draft ${location.pathname} `;

export const INDICES = ["k1", "delta_h2_pa", "q_l_min", "r_index", "cuttings_kg_m", "cuttings_l_m"];
export const RESIDUALS = ["residual_content_m3_t", "residual_pressure_mpa"];
export const LAYOUT = ["face_type", "face_length_m", "inclined", "depth_m", "floor_elevation_m"];
const SIGNS = ["precursor", "structural_zone", "remark"];
const ALWAYS = ["date", "cycle", ...SIGNS];
// The boxes of each kind of entry, beside the grid of holes.
export const BOXES = {
  prediction: ["chainage_m", "wet", "first_cycle", ...LAYOUT, ...ALWAYS],
  measure: ["chainage_m", "hole_depth_m", "hole_angle_deg", "holes", ...LAYOUT, ...ALWAYS],
  check: ["chainage_m", "wet", ...LAYOUT, ...ALWAYS],
  advance: ["advance_m", ...ALWAYS],
  sign: ALWAYS,
  regional_measure: ALWAYS,
  regional_check: [...RESIDUALS, "undisturbed", ...ALWAYS],
};
export const hasGrid = (stage) => stage === "prediction" || stage === "check";

export const keyOf = (face) => PREFIX + JSON.stringify(namesOf(face));

export const facesWithDrafts = () =>
  Object.keys(localStorage)
    .filter((key) => key.startsWith(PREFIX))
    .map((key) => kept(key).face);

// Why a form that may show these faces as clear is not given out on this device, if there are any.
export const draftRefusal = (faces) =>
  faces.length > 0 && say("form_has_draft", { faces: listed(faces.map(({ face }) => face)) });

// A draft may have been typed before its face was given a section.
export function hasDraft(face) {
  const mayBeIt = (other) => namesOf(other).every(([name, value]) => !face[name] || face[name] === value);
  return facesWithDrafts().some(mayBeIt);
}

export const suggestedDepth = (line) => String(2 * (line + 1)); // article 90

export const newHole = (depths) => ({ angle: "", rows: depths.map((depth) => ({ hole_depth_m: depth })) });

export const isTyped = (text) => Boolean(text?.trim());

export const readingsOf = (row) => INDICES.filter((index) => isTyped(row[index]));

export class Draft {
  stage = null; // until it is chosen or something is typed, it follows the face's next step
  indices = null; // the grid's columns, which until then follow the face's last test
  boxes = {};
  holes = [1, 2, 3].map(() => newHole([0, 1, 2, 3, 4].map(suggestedDepth)));
  sent = null; // { key, by, rows, note }, from the moment that the record may have it
  stamped = null; // the time that the page gave it, if none was typed
  awaitsContact = false; // Store was pressed, and the service did not answer

  constructor(face) {
    Object.assign(this, kept(keyOf(face)), { face });
  }

  get typedBoxes() {
    return Object.keys(this.boxes).filter((name) => isTyped(this.boxes[name]));
  }

  get typedIndices() {
    return [...new Set(this.holes.flatMap(({ rows }) => rows.flatMap(readingsOf)))];
  }

  get isEmpty() {
    const isAsSuggested = ({ angle, rows }) =>
      !isTyped(angle) && rows.every((row, line) => row.hole_depth_m === suggestedDepth(line));
    return this.typedBoxes.length + this.typedIndices.length === 0 && this.holes.every(isAsSuggested);
  }

  get hasSign() {
    return SIGNS.some((name) => isTyped(this.boxes[name]));
  }

  get hasResidual() {
    return RESIDUALS.some((name) => isTyped(this.boxes[name]));
  }

  // A kind of entry that would leave out something typed cannot be chosen.
  fits(stage) {
    const keepsGrid = hasGrid(stage) || this.typedIndices.length === 0;
    return keepsGrid && this.typedBoxes.every((name) => BOXES[stage].includes(name));
  }

  save() {
    keep(keyOf(this.face), this.isEmpty ? undefined : this);
  }

  discard() {
    keep(keyOf(this.face), undefined);
  }

  // Each of the record's rows as its `cells`, and `boxOf`, the id of the box that gave a cell.
  // A depth with no reading is left out, as it was only suggested.
  get rows() {
    const { remark, undisturbed, ...shared } = Object.fromEntries(
      this.typedBoxes.map((name) => [name, this.boxes[name].trim()]),
    );
    if (undisturbed) shared.structural_zone ??= "no";
    const stage = this.stage === "sign" ? { stage: "advance", advance_m: "0" } : { stage: this.stage };
    const ofHole = ({ angle, rows }, hole) =>
      rows.flatMap((row, line) => {
        if (readingsOf(row).length === 0) return [];
        const own = Object.entries({ ...row, hole_angle_deg: angle }).filter(([, text]) => isTyped(text));
        const boxOf = (name) => (BOXES[this.stage].includes(name) ? boxId(name) : cellId(hole, line, name));
        return [{ cells: { hole: hole + 1, ...Object.fromEntries(own) }, boxOf }];
      });
    // A blow-out may end a test before its first reading.
    const readings = this.holes.flatMap(ofHole);
    const rows = readings.length > 0 ? readings : [{ cells: {}, boxOf: boxId }];
    return rows.map(({ cells, boxOf }, at) => ({
      cells: { ...stage, ...shared, ...cells, ...(at === 0 && remark && { remark }) },
      boxOf,
    }));
  }
}

export const boxId = (name) => `entry-${name}`;

// A hole has one angle for all its lines.
export const cellId = (hole, line, name) =>
  name === "hole_angle_deg" ? `hole-${hole + 1}-angle` : `hole-${hole + 1}-${line + 1}-${name}`;
