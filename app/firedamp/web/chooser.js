// The choice of model, or of limits, that stands above a view. Each view keeps its own, so that
// a choice made in one never changes the verdicts in another.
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

export const chooseFor = (view, offer) => remember(`choice in ${view}`, idOf(offer));

// For a button within the view that is shown.
export function chooseNow(offer) {
  $("#model").value = idOf(offer);
  $("#model").dispatchEvent(new Event("change"));
}

// A view of models starts with the one that was last chosen anywhere. Limits start at the default.
function firstChoice(offers) {
  const { task, name } = offers[0].task ? recall("model", {}) : {};
  const ofName = offers.filter((offer) => offer.name === name);
  return ofName.find((offer) => offer.task === task) ?? ofName[0] ?? offers[0];
}

// Shows the offers that suit a view, and returns the chosen one. If that has left the server, no
// other takes its place unasked, since its limits may be looser.
export function showChooser(offers, changed, view) {
  $("#chooser").hidden = offers.length === 0;
  if (offers.length === 0) return undefined;
  const id = recall(`choice in ${view}`) ?? idOf(firstChoice(offers));
  const chosen = offers.find((offer) => idOf(offer) === id);
  if (chosen) chooseFor(view, chosen);
  $("#chooser span").textContent = say(offers[0].task ? "model" : "limits_name");
  fill(
    $("#model"),
    !chosen && Object.assign(new Option(say("choose"), "", false, true), { disabled: true }),
    offers.map((offer) => new Option(titleOf(offer), idOf(offer), false, offer === chosen)),
  );
  $("#model").onchange = ({ target }) => {
    const offer = offers.find((each) => idOf(each) === target.value);
    chooseFor(view, offer);
    if (offer.task) remember("model", { task: offer.task, name: offer.name });
    changed();
  };
  return chosen;
}
