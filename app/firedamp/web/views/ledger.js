// A verdict on every row of one file: locations, or a face's readings.
import { call, inFormat } from "../api.js";
import { anyOffer, limitsOnly } from "../chooser.js";
import { folded, hint, make } from "../dom.js";
import { count } from "../figures.js";
import { browser } from "../parts/browser.js";
import { exportsOf } from "../parts/documents.js";
import { Files } from "../parts/files.js";
import { modelLine, note, warningList } from "../parts/outcomes.js";
import { Rows } from "../parts/rows.js";
import { rulesTable } from "../parts/rules.js";
import { Upload } from "../parts/upload.js";
import { headerName, label, listed, nameOf, say, valueOf } from "../words.js";

const ROWS_ON_A_PAGE = 100;
const REASONS_NAMED = 3;

function mainReasons(rows) {
  const counts = new Map();
  for (const row of rows.outcomes.keys())
    for (const code of rows.reasonCodes(row)) counts.set(code, (counts.get(code) ?? 0) + 1);
  const commonest = [...counts].sort((a, b) => b[1] - a[1]).slice(0, REASONS_NAMED);
  const reasons = commonest.map(([code, times]) =>
    say("counted", { reason: rows.reasonName(code), count: count(times) }),
  );
  return (
    counts.size > 0 &&
    make(
      "p",
      {},
      say("main_reasons", { reasons: reasons.join(say("semicolon")) }),
      " ",
      say("doubt_is_danger"),
    )
  );
}

function leftOut(reply, file) {
  const mention = (key, names) => names.length > 0 && say(key, { names: listed(names) });
  const [missing, unread] = [
    mention("not_found", reply.missing_factors.map(nameOf)),
    mention("unread", reply.unread_columns.map(headerName)),
  ];
  const otherSheets = mention("unread_sheets", file.unread_sheets);
  return [missing && note(missing), hint(unread, " ", otherSheets)];
}

function rowsView({ offers, route, clearedBecause, hasForm }) {
  const files = new Files({ prompt: "pick_ledger" });
  const upload = new Upload(files);

  async function answer(offer, request, signal, [file]) {
    const reply = await call(inFormat(request, "json"), { signal });
    const rows = new Rows(reply, say(clearedBecause(offer)));
    const { filters, results } = browser({
      ...rows,
      draw: rows.table,
      prompt: say("find_row"),
      pageSize: ROWS_ON_A_PAGE,
    });
    const exports = exportsOf(request, signal, [
      upload.stem,
      label("task", offer.task ?? "face"),
      valueOf(offer.name),
    ]);
    const title = make(
      "h2",
      {},
      file.name,
      " ",
      make("small", {}, say("rows_summary", { count: count(rows.outcomes.length) })),
    );
    return [
      make(
        "div",
        "title",
        title,
        make("div", "actions", exports.download("xlsx"), hasForm && exports.form(), exports.status),
      ),
      filters,
      mainReasons(rows),
      modelLine(reply.model, offer.name),
      leftOut(reply, file),
      results,
      reply.warnings.length > 0 && folded(say("warnings_explained"), warningList(reply.warnings)),
      reply.rules.length > 0 && folded(say("limits_applied"), rulesTable(reply.rules)),
    ];
  }

  const build = (offer, lifetime) =>
    upload.build({ route: route(offer), offer, lifetime, answer: (...given) => answer(offer, ...given) });
  return { offers, files, build };
}

export const ledger = rowsView({
  offers: anyOffer,
  route: ({ task }) => `predict/${task}`,
  clearedBecause: ({ task }) => (task === "outburst" ? "point_clears_short" : "estimate_clears_short"),
});

export const face = rowsView({
  offers: limitsOnly,
  route: () => "assess/face",
  clearedBecause: () => "face_clears",
  hasForm: true,
});
