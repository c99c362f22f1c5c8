// A place for one result. It shows the latest job only: a slow answer never lands beside newer inputs.
import { Refusal } from "../api.js";
import { button, fill, make } from "../dom.js";
import { refresh } from "../setup.js";
import { say } from "../words.js";
import { failure } from "./outcomes.js";

// `lifetime` is aborted when the view is discarded.
export function panel(lifetime) {
  const element = make("div", { id: "result", tabIndex: -1 });
  let current = new AbortController();
  lifetime.addEventListener("abort", () => current.abort());

  function show(...content) {
    current.abort();
    current = new AbortController();
    fill(element, content);
  }

  // `job` gets a signal that is aborted once its result is no longer on screen.
  // Resolves to whether it is.
  async function run(job) {
    const fail = (error) => failure(error, () => run(job));
    const cancel = button(say("cancel"), () => show(fail(new Refusal({ message: say("cancelled") }))));
    show(make("p", { className: "working", role: "status" }, say("working"), " ", cancel));
    const { signal } = current;
    const content = await refresh(signal)
      .then(() => job(signal))
      .catch(fail);
    if (!signal.aborted) fill(element, content);
    return !signal.aborted;
  }

  return { element, show, run };
}
