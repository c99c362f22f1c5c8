// Calls to the service.
import { recall } from "./memory.js";
import { language, say, worded } from "./words.js";

export const QUICK_SECONDS = 15;
const LONG_SECONDS = 300;

// Why there is no answer, in words that can be shown as they are.
export class Refusal extends Error {
  constructor({ code, message, fields = [], status }) {
    super(message);
    Object.assign(this, { code, fields, status });
  }
}

export const events = new EventTarget();

function headers() {
  // A header holds bytes, so a key beyond ASCII goes as its UTF-8.
  const key = String.fromCharCode(...new TextEncoder().encode(recall("key", "")));
  return { "Accept-Language": `${language}-x-plain`, ...(key && { "X-API-Key": key }) };
}

async function refusalOf(response) {
  const { error } = await response.json(); // a proxy's own error page fails here
  if (response.status === 401) events.dispatchEvent(new Event("locked"));
  return new Refusal({ ...error, message: worded(error.message), status: response.status });
}

// A request is { path, query, body }. `as` is "json", "text" or "blob".
export async function call({ path, query = [], body }, { as = "json", signal, seconds = LONG_SECONDS } = {}) {
  const controller = new AbortController();
  const stop = () => controller.abort();
  const timer = setTimeout(stop, 1000 * seconds);
  if (signal?.aborted) stop();
  signal?.addEventListener("abort", stop);
  try {
    const options = {
      method: body ? "POST" : "GET",
      body,
      headers: headers(),
      cache: "no-store",
      signal: controller.signal,
    };
    const response = await fetch(`${path}?${new URLSearchParams(query)}`, options);
    if (!response.ok) throw await refusalOf(response);
    return await response[as]();
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal({
      message: controller.signal.aborted ? say("timed_out", { seconds }) : say("unreachable"),
    });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", stop);
  }
}

export const inFormat = (request, format) => ({ ...request, query: [...request.query, ["format", format]] });
