// A list of things to settle. A long one starts folded, so that it does not bury the verdicts.
import { make } from "../dom.js";

const MOST_SHOWN_AT_ONCE = 3;
const isOpen = new WeakMap(); // by `owner`, as the list is drawn anew after each choice

export function longList(owner, title, length, content) {
  const open = isOpen.get(owner) ?? length <= MOST_SHOWN_AT_ONCE;
  const summary = make("summary", { onclick: () => isOpen.set(owner, !details.open) }, title);
  const details = make("details", { className: "to-settle", open }, summary, content);
  return length > 0 && details;
}
