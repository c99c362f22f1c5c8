// Calls to the service, asking for the key when it is needed.
import { $ } from "./dom.js";
import { language, say } from "./text.js";

function askForKey() {
  const dialog = $("#key-dialog");
  dialog.returnValue = $("#key").value = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue && $("#key").value), { once: true }));
}

export async function call(path, options = {}) {
  // A header holds bytes, so a key beyond ASCII goes as its UTF-8.
  const key = String.fromCharCode(...new TextEncoder().encode(sessionStorage.getItem("key") ?? ""));
  const headers = { ...options.headers, "Accept-Language": language, ...(key && { "X-API-Key": key }) };
  const response = await fetch(path, { ...options, headers }).catch(() => null);
  if (response?.ok) return response;
  const typed = response?.status === 401 && (await askForKey());
  if (typed) {
    sessionStorage.setItem("key", typed);
    return call(path, options);
  }
  const reply = await response?.json().catch(() => null);
  throw new Error(reply?.error?.message ?? say("unreachable"));
}

export const address = (path, card, query = []) => `${path}?${new URLSearchParams([["model", card.name], ...query])}`;
