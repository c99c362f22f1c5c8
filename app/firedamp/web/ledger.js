// A ledger's rows, worst first.
import { address, call } from "./api.js";
import { banner, caution, chance, make, table, tag } from "./dom.js";
import { label } from "./form.js";
import { say } from "./text.js";

const WORST_FIRST = ["danger", "above", "error", "undetermined", "uncertain", "no_danger_indicated", "below"];
const MOST_SHOWN = 500;

function upload(card, file, choices, format) {
  const body = new FormData();
  body.append("file", file);
  return call(address(`predict/${card.task}/file`, card, [["format", format], ...choices]), { method: "POST", body });
}

async function download(card, file, choices) {
  const href = URL.createObjectURL(await (await upload(card, file, choices, "xlsx")).blob());
  make("a", { href, download: `${file.name.replace(/\.[^.]*$/, "")}-firedamp.xlsx` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function rowsOf({ columns, cells, sheet_rows: lines, warnings }) {
  const messages = Object.fromEntries(warnings.map(({ code, message }) => [code, message]));
  const figures = columns.probability ?? columns.predicted_gas_content_m3_t;
  const rows = (columns.verdict ?? columns.limit_status).map((given, at) => {
    const outcome = columns.error[at] && WORST_FIRST.indexOf(given) > 1 ? "error" : given;
    return { at, outcome, rank: WORST_FIRST.indexOf(outcome) };
  });
  rows.sort((a, b) => a.rank - b.rank || figures[b.at] - figures[a.at]);
  const figure = (at) => (columns.verdict ? chance(figures[at]) : `${figures[at].toFixed(1)} (${columns.lower[at].toFixed(1)}–${columns.upper[at].toFixed(1)})`);
  const split = (text) => text.split(";").filter(Boolean);
  const remarks = (at) => columns.error[at] ?? split(columns.warnings[at]).map((code) => make("span", { title: messages[code] }, `${code} `));
  const line = ({ at, outcome }) => [lines[at], tag(outcome), figures[at] !== null && figure(at), ...cells.map((column) => column[at]), split(columns.imputed[at]).map(label).join(", "), remarks(at)];
  return { rows, lines: rows.slice(0, MOST_SHOWN).map(line) };
}

export async function ledgerView(card, file, choices) {
  const reply = await (await upload(card, file, choices, "json")).json();
  const { rows, lines } = rowsOf(reply);
  const count = (outcome) => rows.filter((row) => row.outcome === outcome).length;
  const button = make("button", { id: "download", className: "primary" }, say("download"));
  button.onclick = () => download(card, file, choices).catch((error) => button.after(banner("error", error.message)));
  return [
    make("p", {}, make("b", {}, `${file.name}: `), WORST_FIRST.filter(count).flatMap((outcome) => [tag(outcome), ` ${count(outcome)}　`])),
    reply.missing_factors.length > 0 && caution(say("not_found", reply.missing_factors.map(label).join(", "))),
    reply.unread_columns.length > 0 && caution(say("unread", reply.unread_columns.join(", "))),
    reply.warnings.map(({ code, message }) => caution(`${code}: ${message}`)),
    make("details", {}, make("summary", {}, say("reading")), reply.reading.map((text) => make("div", {}, text))),
    make("p", {}, button, " ", make("span", { className: "hint" }, say("worst_first", lines.length, rows.length))),
    table(lines, [say("row"), say("result"), say(reply.columns.verdict ? "chance" : "estimate"), ...reply.headers, say("imputed"), say("remarks")]),
  ].flat();
}
