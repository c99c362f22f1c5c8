// The views that are a document about one model: its profile, its map and its report.
import { call, inFormat } from "../api.js";
import { anyModel, estimators, idOf } from "../chooser.js";
import { fill, keepingFocus, make, select } from "../dom.js";
import { recall, remember } from "../memory.js";
import { exportsOf, formatsAt, shownDocument } from "../parts/documents.js";
import { panel } from "../parts/panel.js";
import { knownNames } from "../parts/seams.js";
import { label, nameOf, say, valueOf } from "../words.js";

// A condition has a factor's `name`, and `options(chosen)`, which gives pairs of a value and its
// words. The first is the blank one.
const places = (offer, blank) =>
  offer.places
    .filter((name) => knownNames(offer, name, {}).length > 1)
    .map((name) => ({
      name,
      options: (chosen) => [["", say(blank)], ...knownNames(offer, name, chosen).map((each) => [each, each])],
    }));

const ZONE = {
  name: "structural_zone",
  options: () => [
    ["", say("not_stated")],
    ["yes", valueOf(true)],
    ["no", valueOf(false)],
  ],
};

function documentView(view, { offers, path, conditions = () => [] }) {
  function build(offer, lifetime) {
    const [result, memory] = [panel(lifetime), `where ${idOf(offer)}`];
    const bar = make("div", { className: "card inputs conditions", onchange });
    let controls;

    function showControls() {
      const chosen = recall(memory, {});
      controls = conditions(offer).map(({ name, options }) =>
        select(options(chosen), chosen[name], { name, id: `where-${name}` }),
      );
      const labelled = controls.map((control) => make("label", "inline", nameOf(control.name), control));
      keepingFocus(() => fill(bar, labelled));
    }

    async function answer(signal) {
      const stated = controls.filter(({ value }) => value);
      const request = {
        path: path(offer.task),
        query: [["model", offer.name], ...stated.map((each) => ["where", `${each.name}=${each.value}`])],
      };
      const asPage = formatsAt(request.path).includes("html") ? inFormat(request, "html") : request;
      const html = await call(asPage, { as: "text", signal });
      const place = stated.map((each) => each.selectedOptions[0].text);
      const fileName = [say(`view_${view}`), label("task", offer.task), valueOf(offer.name), ...place];
      return shownDocument(html, exportsOf(request, signal, fileName));
    }

    function onchange() {
      const shown = Object.fromEntries(controls.map(({ name, value }) => [name, value]));
      remember(memory, { ...recall(memory, {}), ...shown });
      showControls();
      result.run(answer);
    }

    showControls();
    result.run(answer);
    return [controls.length > 0 && bar, make("div", "card", result.element)];
  }
  return { offers, build };
}

export const profile = documentView("profile", {
  offers: estimators,
  path: (task) => `profile/${task}`,
  conditions: (offer) => places(offer, "all"),
});

export const map = documentView("map", {
  offers: estimators,
  path: (task) => `map/${task}`,
  conditions: (offer) => [...places(offer, "choose"), ...(offer.task === "gas-content" ? [ZONE] : [])],
});

export const report = documentView("report", { offers: anyModel, path: (task) => `models/${task}/report` });
