// Going through many results: by verdict, by failure, by search, and a page at a time.
import { button, fill, hint, make, select } from "../dom.js";
import { count } from "../figures.js";
import { say } from "../words.js";
import { failedTag, tag, toneOf } from "./outcomes.js";

const RANKS = { danger: 0, doubt: 1, safe: 2 };
const rankOf = (outcome) => RANKS[toneOf(outcome)];

// Chinese keyboards type full-width brackets and digits, and ledgers mix both widths.
export const searchable = (text) => text.normalize("NFKC").toLowerCase().trim();

function filters(outcomes, failed) {
  const distinct = [...new Set(outcomes)].sort((a, b) => rankOf(a) - rankOf(b));
  return [
    { name: "all", title: say("all"), fits: () => true },
    ...distinct.map((outcome) => ({
      name: outcome,
      title: tag(outcome),
      fits: (at) => outcomes[at] === outcome,
    })),
    { name: "failed", title: failedTag(), fits: failed },
  ];
}

// Results go by their index. `severity` orders those of one verdict; `draw` is given a page of them.
// `matches` is given searchable text. `id` starts the controls' ids, where a view has two lists.
export function browser(options) {
  const { outcomes, failed, severity = () => 0, moreFilters = [], matches, prompt, draw, pageSize } = options;
  const { id = "" } = options;
  const inFile = [...outcomes.keys()];
  const [ranks, severities] = [outcomes.map(rankOf), inFile.map(severity)];
  const worstFirst = [...inFile].sort((a, b) => ranks[a] - ranks[b] || severities[b] - severities[a]);
  const [shown, position] = [make("div", {}), make("span", { role: "status" })];
  let [fits, found] = [() => true, []];

  function turnTo(wanted) {
    const pages = Math.max(1, Math.ceil(found.length / pageSize));
    const number = Math.min(Math.max(1, Math.trunc(wanted) || 1), pages);
    const page = found.slice((number - 1) * pageSize, number * pageSize);
    const first = (number - 1) * pageSize + 1;
    Object.assign(pageNumber, { value: number, max: pages });
    turning.hidden = pages === 1;
    previous.setAttribute("aria-disabled", number === 1); // a disabled button would drop the focus
    next.setAttribute("aria-disabled", number === pages);
    fill(
      position,
      page.length > 0 &&
        say("showing", {
          first: count(first),
          last: count(first + page.length - 1),
          count: count(found.length),
        }),
    );
    fill(shown, page.length > 0 ? draw(page) : hint(say("none_match")));
  }

  function applyFilters() {
    const text = searchable(search.value);
    found = (order.value === "worst" ? worstFirst : inFile).filter(
      (at) => fits(at) && (!text || matches(at, text)),
    );
    turnTo(1);
  }

  function filterButton(filter) {
    const total = inFile.filter(filter.fits).length;
    const choose = () => {
      for (const each of buttons) each.setAttribute("aria-pressed", each === element);
      ({ fits } = filter);
      applyFilters();
    };
    const element = button([filter.title, " ", make("b", {}, count(total))], choose, {
      name: filter.name,
      "aria-pressed": filter.name === "all",
    });
    return total > 0 && element;
  }

  const buttons = [...filters(outcomes, failed), ...moreFilters].map(filterButton).filter(Boolean);
  const search = make("input", {
    id: `${id}find`,
    type: "search",
    placeholder: prompt,
    "aria-label": prompt,
    oninput: applyFilters,
  });
  const order = select(
    [
      ["worst", say("worst_first")],
      ["file", say("as_in_file")],
    ],
    "worst",
    { id: `${id}order`, "aria-label": say("order"), onchange: applyFilters },
  );
  const pageNumber = make("input", {
    id: `${id}page`,
    type: "number",
    min: 1,
    "aria-label": say("page"),
    onchange: () => turnTo(pageNumber.valueAsNumber),
  });
  const previous = button(say("previous"), () => turnTo(pageNumber.valueAsNumber - 1));
  const next = button(say("next"), () => turnTo(pageNumber.valueAsNumber + 1));
  const turning = make("span", "turning", previous, pageNumber, next);
  applyFilters();
  return {
    filters: make("div", { className: "filters", role: "group", "aria-label": say("filter") }, buttons),
    results: [make("div", "tools", search, order, make("span", "pager", position, turning)), shown],
    list: shown,
  };
}
