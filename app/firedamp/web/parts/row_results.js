// A verdict on every row: the filters, the table, and what was left out or filled in.
import { folded, hint, make } from "../dom.js";
import { count } from "../figures.js";
import { headerName, listed, nameOf, say } from "../words.js";
import { browser } from "./browser.js";
import { modelLine, note, warningList } from "./outcomes.js";
import { rulesTable } from "./rules.js";

const ROWS_ON_A_PAGE = 100;
const REASONS_NAMED = 3;

function mainReasons(rows) {
  const counts = new Map();
  for (const row of rows.outcomes.keys())
    for (const code of rows.reasonCodes(row)) counts.set(code, (counts.get(code) ?? 0) + 1);
  const commonest = [...counts].sort((a, b) => b[1] - a[1]).slice(0, REASONS_NAMED);
  const reasons = commonest
    .map(([code, times]) => say("counted", { reason: rows.reasonName(code), count: count(times) }))
    .join(say("semicolon"));
  return counts.size > 0 && make("p", {}, say("main_reasons", { reasons }), " ", say("doubt_is_danger"));
}

// The model fills a factor only in the rows that it answers for, which may be none.
function missingFactors(rows) {
  const missing = rows.reply.missing_factors;
  if (missing.length === 0) return null;
  const filled = [...rows.outcomes.keys()].filter((row) => rows.filledIn(row).includes(missing[0])).length;
  const details = {
    names: listed(missing.map(nameOf)),
    filled: count(filled),
    count: count(rows.outcomes.length),
  };
  return note(filled > 0 ? say("not_found", details) : say("not_found_or_filled", details));
}

// `files` says how each was read. `moreFilters` stand after those by verdict.
export function rowResults(rows, files, offer, moreFilters = []) {
  const { reply } = rows;
  const { filters, results } = browser({
    ...rows,
    moreFilters,
    draw: rows.table,
    prompt: say("find_row"),
    pageSize: ROWS_ON_A_PAGE,
  });
  const mention = (key, names) => names.length > 0 && say(key, { names: listed([...new Set(names)]) });
  const sheets = files.flatMap((file) => file.unread_sheets);
  return [
    filters,
    mainReasons(rows),
    modelLine(reply.model, offer.name),
    missingFactors(rows),
    hint(mention("unread", reply.unread_columns.map(headerName)), " ", mention("unread_sheets", sheets)),
    results,
    reply.warnings.length > 0 && folded(say("warnings_explained"), warningList(reply.warnings)),
    reply.rules.length > 0 && folded(say("limits_applied"), rulesTable(reply.rules)),
  ];
}
