// The choice of model, or of limits, that stands above every view.
import { $, fill } from "./dom.js";
import { recall, remember } from "./memory.js";
import { setup } from "./setup.js";
import { label, say, valueOf } from "./words.js";

export const anyOffer = () => setup.offers;
export const anyModel = () => setup.offers.filter((offer) => offer.model);
export const estimators = () => anyModel().filter((offer) => offer.task !== "outburst");
export const limitsOnly = () => setup.names.map((name) => ({ name, caveats: [] }));

export const idOf = ({ task, name }) => (task ? `${task}/${name}` : name);

export function titleOf({ task, name, model }) {
  if (!task) return valueOf(name);
  const parts = [label("task", task), valueOf(model?.demo ? "demo" : name), !model && say("rules_only")];
  return parts.filter(Boolean).join(" · ");
}

// Shows the offers that suit a view, and returns the chosen one, if there is any.
export function showChooser(offers, changed) {
  const model = recall("model", {});
  // Limits go by the model's name, until some are chosen outright.
  const { task, name } = offers[0]?.task ? model : recall("limits", model);
  const ofName = offers.filter((offer) => offer.name === name);
  const chosen = ofName.find((offer) => offer.task === task) ?? ofName[0] ?? offers[0];
  $("#chooser").hidden = !chosen;
  if (!chosen) return undefined;
  $("#chooser span").textContent = say(chosen.task ? "model" : "limits_name");
  fill(
    $("#model"),
    offers.map((offer) => new Option(titleOf(offer), idOf(offer), false, offer === chosen)),
  );
  $("#model").onchange = ({ target }) => {
    const offer = offers[target.selectedIndex];
    remember(offer.task ? "model" : "limits", { task: offer.task, name: offer.name });
    changed();
  };
  return chosen;
}
