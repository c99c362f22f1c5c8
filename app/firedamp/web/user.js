// The key, and whom the record knows it as.
import { QUICK_SECONDS, call } from "./api.js";
import { givenKey } from "./memory.js";

const ROLES = ["reader", "technician", "engineer"]; // each may do all that those before it may

// { name, role }, or null if there is no key that the record accepts.
export let user = null;

export const mayActAs = (role) => ROLES.indexOf(user?.role) >= ROLES.indexOf(role);

export async function identify() {
  const key = givenKey();
  user = null;
  if (!key) return;
  try {
    const found = await call({ path: "record/user" }, { seconds: QUICK_SECONDS, locks: false });
    if (key === givenKey()) user = found;
  } catch (error) {
    if (error.status !== 401) throw error;
  }
}
