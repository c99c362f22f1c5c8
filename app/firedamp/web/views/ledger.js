// A verdict on every row of one ledger.
import { call, inFormat } from "../api.js";
import { anyOffer } from "../chooser.js";
import { make } from "../dom.js";
import { count } from "../figures.js";
import { exportsOf } from "../parts/documents.js";
import { rowResults } from "../parts/row_results.js";
import { Rows } from "../parts/rows.js";
import { filesOf, suggestions } from "../parts/suggestions.js";
import { Upload } from "../parts/upload.js";
import { label, say, valueOf } from "../words.js";

const upload = new Upload(filesOf.ledger);

function build(offer, lifetime) {
  async function answer(request, signal, files) {
    const reply = await call(inFormat(request, "json"), { signal });
    const rows = new Rows(
      reply,
      say(offer.task === "outburst" ? "point_clears_short" : "estimate_clears_short"),
    );
    const exports = exportsOf(request, signal, [upload.stem, label("task", offer.task), valueOf(offer.name)]);
    const size = make("small", {}, say("rows_summary", { count: count(rows.outcomes.length) }));
    return [
      make("div", "title", make("h2", {}, files[0].name, " ", size), exports.actions()),
      rowResults(rows, files, offer),
    ];
  }

  const more = (files) => suggestions("ledger", files, offer);
  return upload.build({ route: `predict/${offer.task}`, offer, lifetime, answer, more });
}

export const ledger = { offers: anyOffer, files: upload, build };
