// A ledger's rows with their results. The service sends columns, which are read in place.
import { make } from "../dom.js";
import { cellText, chance, exactly, figure, range } from "../figures.js";
import { headerName, label, listed, nameOf, reasonOf, say, withUnit, worded } from "../words.js";
import { searchable } from "./browser.js";
import { failedTag, tag, toneOf } from "./outcomes.js";

const split = (text) => (text ? text.split(";") : []);
const at = (figures, row) => (Array.isArray(figures) ? figures[row] : figures); // one value may stand for all rows

function comparison(value, { trips_from: tripsFrom, clears_under: clearsUnder }, row, rounded) {
  if (value === null) return null;
  const [limit, stricter] = [at(tripsFrom, row), at(clearsUnder, row)];
  const shown = rounded(value, [limit, stricter]);
  if (value >= limit) return make("b", "over", `${shown} ≥ ${limit}`);
  return value < stricter
    ? `${shown} < ${stricter}`
    : say("between_limits", { value: shown, stricter, limit });
}

export class Rows {
  constructor(reply, clearedBecause) {
    Object.assign(this, { reply, clearedBecause });
    // An estimate's status speaks only of its own quantity, but a tripped rule is danger regardless.
    this.outcomes =
      reply.columns.verdict ??
      reply.columns.limit_status.map((status, row) =>
        this.#trippedRules(row).length > 0 ? "danger" : status,
      );
    this.target = reply.applied_limits.find(({ field }) => `predicted_${field}` in reply.columns);
    this.estimates = this.target && reply.columns[`predicted_${this.target.field}`];
    this.columns = [...this.#figureColumns(), ...this.#remarkColumns(), ...this.#ownColumns()];
  }

  failed = (row) => Boolean(this.reply.columns.error[row]);

  // The highest share of a limit, measured or estimated.
  severity = (row) => {
    const share = (value, limits) => (value ?? 0) / at(limits.trips_from, row);
    const measured = this.reply.applied_limits.map((limits) => share(at(limits.measured, row), limits));
    return Math.max(0, ...measured, this.target ? share(this.estimates[row], this.target) : 0);
  };

  place = (row) =>
    this.reply.place_columns
      .map((column) => this.reply.cells[column][row])
      .filter(Boolean)
      .join(" · ");

  matches = (row, text) =>
    String(this.reply.sheet_rows[row]) === text || searchable(this.place(row)).includes(text);

  #trippedRules(row) {
    const { columns, rules } = this.reply;
    return split(columns.reasons[row]).filter((code) => rules.some(({ id }) => id === code));
  }

  // Beside a tripped rule, what kept an estimate from clearing is only a warning.
  reasonCodes = (row) =>
    this.outcomes[row] === "danger" && this.reply.columns.limit_status?.[row] === "uncertain"
      ? this.#trippedRules(row)
      : split(this.reply.columns.reasons[row]);

  filledIn = (row) => split(this.reply.columns.imputed?.[row]);

  reasonName = (code) =>
    code === "model_alarm" && this.target ? say("estimate_over_short") : reasonOf(code);

  // Each column is a title, a function that gives a row's cell, and perhaps a class.
  *#figureColumns() {
    const { columns, applied_limits: applied } = this.reply;
    const againstLimit = (title) => [title, make("small", {}, say("against_limit"))];
    if (this.target) {
      const bound = (bounds, row) =>
        figure(bounds[row], [at(this.target.trips_from, row), at(this.target.clears_under, row)]);
      yield [
        againstLimit(label("column", `predicted_${this.target.field}`)),
        (row) => comparison(this.estimates[row], this.target, row, figure),
      ];
      yield [
        say("interval"),
        (row) => this.estimates[row] !== null && range(bound(columns.lower, row), bound(columns.upper, row)),
      ];
    }
    if (columns.indices) yield [label("column", "indices"), (row) => label("step", columns.indices[row])];
    for (const limits of applied.filter(({ measured }) => measured !== null)) {
      yield [
        againstLimit(withUnit(limits.field)),
        (row) => comparison(at(limits.measured, row), limits, row, exactly),
      ];
    }
    if (columns.probability?.some((probability) => probability !== null)) {
      yield [
        label("column", "probability"),
        (row) => columns.probability[row] !== null && chance(columns.probability[row]),
      ];
    }
  }

  *#remarkColumns() {
    const { columns } = this.reply;
    const further = (row) =>
      split(columns.warnings[row]).filter((code) => !this.reasonCodes(row).includes(code));
    const remarks = {
      unread_cells: (row) => columns.unread_cells[row],
      warnings: (row) => further(row).map(reasonOf).join(say("semicolon")),
      imputed: (row) => listed(this.filledIn(row).map(nameOf)),
    };
    for (const [name, cell] of Object.entries(remarks)) {
      if (columns[name]?.some((text, row) => text && cell(row)))
        yield [label("column", name), (row) => cell(row) && make("div", {}, cell(row)), "remark"];
    }
  }

  #ownColumns() {
    const { headers, cells, applied_limits: applied } = this.reply;
    const limits = (row) => applied.flatMap((each) => [at(each.trips_from, row), at(each.clears_under, row)]);
    return headers.map((header, column) => [
      headerName(header),
      (row) => make("div", {}, cellText(cells[column][row], limits(row))),
      "own",
    ]);
  }

  // For a rule on a single value, that value against its limit: "2.5 ≥ 0.74".
  #excess(code, row) {
    const { rules, applied_limits: applied } = this.reply;
    const fields = /^(regional|face)_/.test(code) ? (rules.find(({ id }) => id === code)?.fields ?? []) : [];
    const over = applied.filter(
      (each) => fields.includes(each.field) && at(each.measured, row) >= at(each.trips_from, row),
    );
    return over.map((limits) => [" ", comparison(at(limits.measured, row), limits, row, exactly)]);
  }

  #reasons(row) {
    if (toneOf(this.outcomes[row]) === "safe") return this.clearedBecause;
    const error = this.reply.columns.error[row];
    const reasons = this.reasonCodes(row).map((code) => [this.reasonName(code), this.#excess(code, row)]);
    return [reasons.map((reason) => make("div", {}, reason)), error && make("small", "fault", worded(error))];
  }

  // The first four parts share one cell, which stays in view however the table is scrolled.
  table = (page) => {
    const lead = (scope, ...parts) =>
      make(
        "th",
        { className: "lead", scope },
        make(
          "div",
          {},
          parts.map((part) => make("div", {}, part)),
        ),
      );
    const line = (row) =>
      make(
        "tr",
        {},
        lead(
          "row",
          this.reply.sheet_rows[row],
          [this.place(row), this.reply.source_files && make("small", "file", this.reply.source_files[row])],
          [tag(this.outcomes[row]), " ", this.failed(row) && failedTag()],
          this.#reasons(row),
        ),
        this.columns.map(([, cell, className = ""]) => make("td", className, cell(row))),
      );
    const titles = this.columns.map(([title, , className = ""]) =>
      make("th", { scope: "col", className }, title),
    );
    const head = make("tr", {}, lead("col", say("row"), say("place"), say("verdict"), say("reason")), titles);
    return make(
      "div",
      { className: "rows", tabIndex: 0 },
      make("table", {}, make("thead", {}, head), make("tbody", {}, page.map(line))),
    );
  };
}
