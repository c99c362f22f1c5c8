// An estimate, its interval and any measurement, on one line with the limits.
import { make } from "../dom.js";
import { figure } from "../figures.js";
import { say } from "../words.js";

export function scale({ estimate, interval, measured, limit, stricter }) {
  const end = 1.25 * Math.max(interval?.upper ?? 0, measured ?? 0, limit);
  const share = (value) => `${(100 * Math.max(value, 0)) / end}%`;
  // A label goes on the side away from its `neighbour`, unless it would then run off the edge.
  const mark = (className, at, text, neighbour = null) => {
    const hasRoom = neighbour !== null && Math.abs(at / end - 0.5) < 0.2;
    const side = (hasRoom ? at < neighbour : at > end / 2) ? "before" : "after";
    return make(
      "div",
      { className: `mark ${className}`, style: `left: ${share(at)}` },
      make("span", side, text),
    );
  };
  const shown = (value) => figure(value, [limit, stricter]);
  return make(
    "div",
    { className: "scale", "aria-hidden": true }, // the sentences beside it say the same
    make("div", { className: "over", style: `left: ${share(limit)}` }),
    interval &&
      make("div", {
        className: "interval",
        style: `left: ${share(interval.lower)}; width: ${share(interval.upper - interval.lower)}`,
      }),
    mark("limit", limit, say("limit_mark", { limit })),
    stricter < limit && mark("limit stricter", stricter, say("structural_mark", { limit: stricter }), limit),
    interval && mark("estimate", estimate, `${say("estimate")} ${shown(estimate)}`, measured),
    measured !== null && mark("measured", measured, `${say("measured")} ${shown(measured)}`),
  );
}
