// Verdicts, notes and failures. An outcome that is not listed here is shown as doubtful.
import { Refusal } from "../api.js";
import { button, hint, make } from "../dom.js";
import { label, say, valueOf, worded } from "../words.js";

const TONES = {
  danger: "danger",
  above: "danger",
  tripped: "danger",
  over_limit: "danger",
  no_danger_indicated: "safe",
  below: "safe",
  clear: "plain",
  under_limits: "plain",
};
// Each has its own sign, so that colour is never the only signal.
const SIGNS = { danger: "▲", doubt: "?", safe: "○", plain: "", failed: "✕" };

export const toneOf = (outcome) => TONES[outcome] ?? "doubt";

export const outcomeName = (outcome) => label("outcome", outcome) ?? say("no_answer");

const signed = (tone, text) => `${SIGNS[tone]} ${text}`.trim();

export const tag = (outcome, text = outcomeName(outcome)) =>
  make("span", `tag ${toneOf(outcome)}`, signed(toneOf(outcome), text));

export const failedTag = () => make("span", "tag failed", signed("failed", say("failed")));

export const note = (content) => make("p", "note", content);

// Stands in place of a result until the user has answered it.
export const question = (text, ...buttons) =>
  make(
    "div",
    { className: "banner doubt", role: "alert" },
    make("p", {}, text),
    make("div", "actions", buttons),
  );

export function banner(outcome, ...reasons) {
  const tone = toneOf(outcome);
  const advice = tone === "doubt" && make("span", {}, say("treat_as_dangerous"));
  return make(
    "div",
    `banner ${tone}`,
    make("p", "verdict", make("strong", {}, signed(tone, outcomeName(outcome))), " ", advice),
    reasons,
  );
}

export function messageOf(error) {
  if (error instanceof Refusal) return error.message;
  reportError(error);
  return say("page_fault");
}

export function failure(error, retry) {
  const title = make(
    "p",
    "verdict",
    make("strong", {}, signed("failed", say("no_answer"))),
    " ",
    make("span", {}, say("treat_as_dangerous")),
  );
  // Asking again cannot help when the input is at fault.
  const mayBeTemporary = !error.status || error.status >= 500;
  return make(
    "div",
    { className: "banner failed", role: "alert" },
    title,
    make("p", {}, messageOf(error)),
    mayBeTemporary && button(say("try_again"), retry),
  );
}

export const warningList = (warnings) =>
  make(
    "ul",
    "warnings",
    warnings.map(({ message }) => make("li", {}, worded(message))),
  );

export function modelLine(model, name) {
  if (!model) return hint(say("rules_line", { name: valueOf(name) }));
  return hint(
    say(model.demo ? "demo_line" : "model_line", {
      name: valueOf(model.name),
      version: valueOf(model.version),
    }),
  );
}
