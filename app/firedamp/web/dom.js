// Building blocks. Text always goes in as text nodes, so nothing a user typed can become markup.
import { say } from "./text.js";

export const $ = (selector) => document.querySelector(selector);

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

export function table(rows, headers) {
  const line = (tag, cells) => make("tr", {}, cells.map((cell) => make(tag, {}, cell)));
  return make("div", { className: "scroll" }, make("table", {}, headers && line("th", headers), rows.map((row) => line("td", row))));
}

export const tag = (outcome) => make("span", { className: `tag ${outcome}` }, say(outcome));

export const caution = (text) => make("p", { className: "banner caution" }, `⚠ ${text}`);

export function banner(outcome, ...details) {
  const doubtful = ["undetermined", "uncertain", "error"].includes(outcome);
  return make("div", { className: `banner ${outcome}` }, make("strong", {}, say(outcome)), doubtful && `${say("treat_as_dangerous")} `, details);
}

export const percent = (share) => `${(100 * share).toFixed(1)}%`;

// "0.0%" would read as impossible.
export const chance = (probability) => (probability < 0.001 ? "< 0.1%" : percent(probability));

// Shows the outcome of the latest job only: a slow answer must never land beside newer inputs.
export function panel(element) {
  let latest = 0;
  const show = (...content) => {
    latest += 1;
    element.replaceChildren(...content.flat().filter(Boolean));
  };
  const run = async (job) => {
    show(make("p", { className: "hint" }, say("working")));
    const mine = latest;
    const content = await job().catch((error) => banner("error", error.message));
    if (mine === latest) show(content);
  };
  return { show, run };
}
