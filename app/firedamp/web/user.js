// The key, and whom the record knows it as.
import { QUICK_SECONDS, call } from "./api.js";
import { givenKey } from "./memory.js";

const ROLES = ["reader", "technician", "engineer"]; // each may do all that those before it may

// { name, role }, or null if there is no key that the record accepts.
export let user = null;

// The mine's wall clock less this device's UTC. Until the service tells it, the device's own zone.
let clockAhead = -60_000 * new Date().getTimezoneOffset();

// As 2026-03-01 08:30:00, by the service's clock and in the mine's zone.
export const mineTime = (time = Date.now()) =>
  new Date(time + clockAhead).toISOString().slice(0, 19).replace("T", " ");

export const mayActAs = (role) => ROLES.indexOf(user?.role) >= ROLES.indexOf(role);

export async function identify() {
  const key = givenKey();
  user = null;
  if (!key) return;
  try {
    const found = await call({ path: "record/user" }, { seconds: QUICK_SECONDS, locks: false });
    clockAhead = Date.parse(`${found.now.slice(0, 19)}Z`) - Date.now();
    if (key === givenKey()) user = found;
  } catch (error) {
    if (error.status !== 401) throw error;
  }
}
