// What a user has said about their files, as the service's reading options.

export const IGNORE = "\n"; // stands for "ignore" among the meanings; no field is called this

// About one file.
export class Choices {
  constructor() {
    this.reset();
  }

  // Nothing said of one sheet holds for another: a leftover kPa would hide its pressures.
  reset(sheet = null) {
    this.sheet = sheet;
    this.meanings = new Map(); // by a column's or a note's key
    this.units = new Map();
    this.ignoredTexts = new Map(); // remarks and sheets by key, as the service described them
  }

  get any() {
    return this.meanings.size + this.units.size + this.ignoredTexts.size > 0;
  }

  setMeaning(key, meaning) {
    this.units.delete(key);
    if (meaning) this.meanings.set(key, meaning);
    else this.meanings.delete(key);
  }

  setUnit(key, unit) {
    if (unit) this.units.set(key, unit);
    else this.units.delete(key);
  }

  setIgnored(text, ignored) {
    if (ignored) this.ignoredTexts.set(text.key, text);
    else this.ignoredTexts.delete(text.key);
  }

  get query() {
    return [
      ...(this.sheet ? [["sheet", this.sheet]] : []),
      ...[...this.meanings].map(([key, meaning]) =>
        meaning === IGNORE ? ["ignore", key] : ["rename", `${key}=${meaning}`],
      ),
      ...[...this.units].map(([key, unit]) => ["unit", `${key}=${unit}`]),
      ...[...this.ignoredTexts.keys()].map((key) => ["ignore", key]),
    ];
  }
}

const ofFile = new WeakMap();

// About files that are read together. What is said of a file stays with it, and applies to no other.
export class UploadChoices {
  files = [];
  by = new Set(); // the columns that group the rows
  same = new Map(); // from a name to the other that it means
  distinct = new Set();

  of(file) {
    // A file that was handed over from another box or view brings a copy of its choices.
    if (!ofFile.has(file))
      ofFile.set(file, Object.assign(new Choices(), structuredClone(ofFile.get(file.from))));
    return ofFile.get(file);
  }

  setFiles(files) {
    if (!files.some((file) => this.files.includes(file))) {
      this.by.clear();
      this.same.clear();
    }
    // A name was called distinct from those seen then. A new file may bring another spelling of it.
    if (files.some((file) => !this.files.includes(file))) this.distinct.clear();
    this.files = files;
  }

  get query() {
    const prefix = (at) => (this.files.length > 1 ? `file_${at + 1}:` : "");
    const options = this.files.flatMap((file, at) =>
      this.of(file).query.map(([option, value]) => [option, prefix(at) + value]),
    );
    const sheets = options.filter(([option]) => option === "sheet").map(([, sheet]) => sheet);
    return [
      ...(sheets.length > 0 ? [["sheet", sheets.join("/")]] : []),
      ...options.filter(([option]) => option !== "sheet"),
      ...[...this.by].map((key) => ["by", key]),
      ...[...this.same].map(([name, other]) => ["same", `${name}=${other}`]),
      ...[...this.distinct].map((name) => ["distinct", name]),
    ];
  }
}
