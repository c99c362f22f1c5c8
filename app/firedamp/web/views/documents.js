// The views that are a document about one model: its profile, its map and its report.
import { call, inFormat } from "../api.js";
import { anyModel, estimators, idOf } from "../chooser.js";
import { make, select } from "../dom.js";
import { recall, remember } from "../memory.js";
import { exportsOf, shownDocument } from "../parts/documents.js";
import { panel } from "../parts/panel.js";
import { label, nameOf, say, valueOf } from "../words.js";

// A condition is a name, and pairs of a value and its words. The first is the blank one.
function places(offer, blank) {
  const factors = offer.inputs.filter(({ name, levels }) => offer.places.includes(name) && levels.length > 1);
  const inOrder = (levels) => [...levels].sort(new Intl.Collator("zh", { numeric: true }).compare);
  return factors.map(({ name, levels }) => [
    name,
    [["", say(blank)], ...inOrder(levels).map((level) => [level, level])],
  ]);
}

const zone = () => [
  "structural_zone",
  [
    ["", say("not_stated")],
    ["yes", valueOf(true)],
    ["no", valueOf(false)],
  ],
];

function documentView(name, { offers, path, conditions = () => [], formats = [] }) {
  function build(offer, lifetime) {
    const [result, memory] = [panel(lifetime), `where ${idOf(offer)}`];
    const controls = conditions(offer).map(([factor, options]) =>
      select(options, recall(memory, {})[factor], { name: factor }),
    );

    async function answer(signal) {
      const stated = controls.filter(({ value }) => value);
      const request = {
        path: path(offer.task),
        query: [["model", offer.name], ...stated.map((each) => ["where", `${each.name}=${each.value}`])],
      };
      const html = await call(formats.length > 0 ? inFormat(request, "html") : request, {
        as: "text",
        signal,
      });
      const ground = stated.map((each) => each.selectedOptions[0].text);
      return shownDocument(
        html,
        exportsOf(request, signal, [
          say(`view_${name}`),
          label("task", offer.task),
          valueOf(offer.name),
          ...ground,
        ]),
        formats,
      );
    }

    function onchange({ target }) {
      remember(memory, { ...recall(memory, {}), [target.name]: target.value });
      result.run(answer);
    }

    result.run(answer);
    const labelled = controls.map((control) => make("label", "inline", nameOf(control.name), control));
    return [
      controls.length > 0 && make("div", { className: "card inputs conditions", onchange }, labelled),
      make("div", "card", result.element),
    ];
  }
  return { offers, build };
}

export const profile = documentView("profile", {
  offers: estimators,
  path: (task) => `profile/${task}`,
  conditions: (offer) => places(offer, "all"),
  formats: ["xlsx"],
});

export const map = documentView("map", {
  offers: estimators,
  path: (task) => `map/${task}`,
  conditions: (offer) => [...places(offer, "choose"), ...(offer.task === "gas-content" ? [zone()] : [])],
  formats: ["dxf", "svg", "geojson"],
});

export const report = documentView("report", { offers: anyModel, path: (task) => `models/${task}/report` });
