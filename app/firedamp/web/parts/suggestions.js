// The question that suits a file's columns, where that is not the one being asked.
import { anyOffer, chooseNow, estimators, titleOf } from "../chooser.js";
import { button, make } from "../dom.js";
import { say } from "../words.js";
import { Files } from "./files.js";

// Here rather than in their views, so that one view can hand its files to another.
export const filesOf = {
  ledger: new Files({ prompt: "pick_ledger" }),
  section: new Files({ prompt: "pick_points", kind: "is_points", several: true }),
  face: new Files({ prompt: "pick_tests", several: true }),
};

const GAS = ["gas_pressure_mpa", "gas_content_m3_t"];
const FACE_INDEX = /^(k1|delta_h2_pa|cuttings.*|q_l_min|r_index)$/;

const meaningsOf = (file) => file.columns.map(({ meaning }) => meaning).filter(Boolean);
export const hasColumn = (file, names) => meaningsOf(file).some((meaning) => names.includes(meaning));
const hasFaceIndex = (file) => meaningsOf(file).some((meaning) => FACE_INDEX.test(meaning));

const suggestion = (text, ...buttons) =>
  make("div", "suggestion", make("span", {}, text), make("span", "actions", buttons));

const openIn = (view, held) =>
  button(say("open_in", { view: say(`view_${view}`) }), () => {
    filesOf[view].adopt(held);
    location.hash = view;
  });

const askInstead = (offer) => button(say("ask_instead", { model: titleOf(offer) }), () => chooseNow(offer));

// Only models of the same name are suggested, as the limits go by that name.
function otherModel(file, held, { task, name, caveats }) {
  const named = (offers) => offers.filter((offer) => offer.name === name);
  if (!hasColumn(file, GAS)) {
    const others = task === "outburst" ? named(estimators()) : [];
    return others.length > 0 && suggestion(say("suits_estimate", file), others.map(askInstead));
  }
  if (task === "outburst")
    return caveats.length > 0 && suggestion(say("suits_section", file), openIn("section", held));
  const outburst = named(anyOffer()).filter((offer) => offer.task === "outburst");
  return suggestion(say("suits_rules", file), outburst.map(askInstead), openIn("section", held));
}

// `inspected` says how each of the view's files was read.
export function suggestions(view, inspected, offer) {
  return filesOf[view].held.map((held, at) => {
    const file = inspected[at];
    if (file.columns.length === 0) return null;
    if (hasFaceIndex(file))
      return view !== "face" && suggestion(say("suits_face", file), openIn("face", held));
    if (view === "ledger") return otherModel(file, held, offer);
    const isOfPoints = view === "face" && hasColumn(file, GAS);
    return isOfPoints && suggestion(say("suits_section", file), openIn("section", held));
  });
}
