// What every view of the record shares. It is read anew at each visit, under the board's own
// limits, so that a preview's verdicts are the ones that the board would show.
import { panel } from "./panel.js";
import { limitsChooser } from "./sources.js";

// For a view that is built once the service has said what it offers.
export function wholeView(lifetime) {
  const whole = panel(lifetime);
  whole.element.removeAttribute("id");
  whole.element.className = "stack";
  return whole;
}

// `build(lifetime, query)` gives the content.
export const recordView = (build, more = {}) => ({
  role: "engineer",
  live: true,
  build(_, lifetime, query) {
    const whole = wholeView(lifetime);
    const start = () => whole.run((signal) => build(signal, query));
    start();
    return [limitsChooser(lifetime, start), whole.element];
  },
  ...more,
});
