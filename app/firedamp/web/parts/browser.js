// Going through many results: by verdict, by failure, by search, and a page at a time.
import { button, fill, hint, make, select } from "../dom.js";
import { count } from "../figures.js";
import { say } from "../words.js";
import { failedTag, tag, toneOf } from "./outcomes.js";

const RANKS = { danger: 0, doubt: 1, safe: 2 };
const rankOf = (outcome) => RANKS[toneOf(outcome)];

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
export function browser({ outcomes, failed, severity = () => 0, matches, prompt, draw, pageSize }) {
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

  function sift() {
    const text = search.value.trim().toLowerCase();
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
      sift();
    };
    const element = button([filter.title, " ", make("b", {}, count(total))], choose, {
      name: filter.name,
      "aria-pressed": filter.name === "all",
    });
    return total > 0 && element;
  }

  const buttons = filters(outcomes, failed).map(filterButton).filter(Boolean);
  const search = make("input", {
    id: "find",
    type: "search",
    placeholder: prompt,
    "aria-label": prompt,
    oninput: sift,
  });
  const order = select(
    [
      ["worst", say("worst_first")],
      ["file", say("as_in_file")],
    ],
    "worst",
    { id: "order", "aria-label": say("order"), onchange: sift },
  );
  const pageNumber = make("input", {
    id: "page",
    type: "number",
    min: 1,
    "aria-label": say("page"),
    onchange: () => turnTo(pageNumber.valueAsNumber),
  });
  const previous = button(say("previous"), () => turnTo(pageNumber.valueAsNumber - 1));
  const next = button(say("next"), () => turnTo(pageNumber.valueAsNumber + 1));
  const turning = make("span", "turning", previous, pageNumber, next);
  sift();
  return {
    filters: make("div", { className: "filters", role: "group", "aria-label": say("filter") }, buttons),
    results: [make("div", "tools", search, order, make("span", "pager", position, turning)), shown],
  };
}
