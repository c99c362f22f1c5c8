// What a user has said about their files, as the service's reading options.

export const IGNORE = "\n"; // no field is called this

export class Choices {
  constructor() {
    this.reset();
  }

  // A leftover kPa would make the next file's pressures a thousand times lower.
  reset(sheet = null) {
    this.sheet = sheet;
    this.meanings = new Map(); // by a column's or a note's key
    this.units = new Map();
    this.by = new Set();
  }

  get any() {
    return this.meanings.size + this.units.size > 0;
  }

  setMeaning(key, meaning) {
    this.units.delete(key);
    this.by.delete(key);
    if (meaning) this.meanings.set(key, meaning);
    else this.meanings.delete(key);
  }

  setUnit(key, unit) {
    if (unit) this.units.set(key, unit);
    else this.units.delete(key);
  }

  get query() {
    return [
      ...(this.sheet ? [["sheet", this.sheet]] : []),
      ...[...this.meanings].map(([key, meaning]) =>
        meaning === IGNORE ? ["ignore", key] : ["rename", `${key}=${meaning}`],
      ),
      ...[...this.units].map(([key, unit]) => ["unit", `${key}=${unit}`]),
      ...[...this.by].map((key) => ["by", key]),
    ];
  }
}
