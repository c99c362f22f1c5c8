// Results that are each about a place: sections and faces.
import { make } from "../dom.js";
import { label, nameOf, named, say, worded } from "../words.js";
import { browser, searchable } from "./browser.js";
import { exportsOf } from "./documents.js";
import { banner, toneOf, warningList } from "./outcomes.js";
import { otherWarnings, reasonList } from "./reasons.js";

const PLACES_ON_A_PAGE = 20;

const stated = (names) => Object.entries(names).filter(([, value]) => value !== null);

export const placeName = (names) =>
  stated(names)
    .map(([name, value]) => `${nameOf(name)} ${value}`)
    .join(" · ");

// The verdict with all that it rests on. `first` and `last` are the view's own lines within it.
export function placeVerdict(result, { first, last }) {
  const { verdict, causes, unread_cells: unread, errors } = result;
  const warnings = otherWarnings(result);
  return [
    banner(
      verdict,
      first,
      toneOf(verdict) !== "safe" && reasonList(result, { pooled: true }),
      causes && make("p", "causes", worded(causes)),
      unread && make("p", "causes", named(label("column", "unread_cells"), unread)),
      last,
    ),
    errors && make("p", "fault", worded(errors)),
    warnings.length > 0 && warningList(warnings),
  ];
}

// `results` have their names under `key`. `nameless` heads one that has none, and `body` draws one.
export function placeBrowser(results, { key, nameless, body, request, signal, fileName, id }) {
  const titleOf = (result) => placeName(result[key]) || nameless;
  const titles = results.map((result) => searchable(titleOf(result)));

  function ownForm(names) {
    const where = stated(names).map(([name, value]) => ["where", `${name}=${value}`]);
    const own = { ...request, query: [...request.query, ...where] };
    const exports = exportsOf(own, signal, [...fileName, ...Object.values(names)]);
    return make("div", "actions", exports.form(say("own_form")), exports.status);
  }

  const card = (result) =>
    make(
      "article",
      {},
      make(
        "div",
        "title",
        make("h3", {}, titleOf(result)),
        results.length > 1 && placeName(result[key]) && ownForm(result[key]),
      ),
      body(result),
    );
  return browser({
    id,
    outcomes: results.map(({ verdict }) => verdict),
    failed: (at) => Boolean(results[at].errors),
    matches: (at, text) => titles[at].includes(text),
    draw: (page) =>
      make(
        "div",
        "places",
        page.map((at) => card(results[at])),
      ),
    prompt: say("find_place"),
    pageSize: PLACES_ON_A_PAGE,
  });
}
