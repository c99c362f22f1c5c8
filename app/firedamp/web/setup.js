// The models and limits that the service has now.
import { QUICK_SECONDS, call, events } from "./api.js";

export let setup = null;

// Asked before every answer and after every download, so that neither outlives a retraining.
export async function refresh(signal, { locks } = {}) {
  const before = setup;
  setup = await call({ path: "setup" }, { signal, seconds: QUICK_SECONDS, locks });
  events.dispatchEvent(new Event("checked"));
  if (before && before.stamp !== setup.stamp) events.dispatchEvent(new Event("changed"));
  else if (String(before?.faults) !== String(setup.faults)) events.dispatchEvent(new Event("faults"));
}
