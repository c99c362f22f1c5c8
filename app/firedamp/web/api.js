// Calls to the service.
import { givenKey } from "./memory.js";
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

function ownHeaders() {
  // A header holds bytes, so a key beyond ASCII goes as its UTF-8.
  const key = String.fromCharCode(...new TextEncoder().encode(givenKey()));
  return { "Accept-Language": `${language}-x-plain`, ...(key && { "X-API-Key": key }) };
}

async function refusalOf(response, locks) {
  const { error } = await response.json(); // a proxy's own error page fails here
  if (response.status === 401 && locks) events.dispatchEvent(new Event("locked"));
  return new Refusal({ ...error, message: worded(error.message), status: response.status });
}

// A request is { path, query, body, method, headers }. `as` is "json", "text", "blob", or a function
// of the response, which then gets a 304 too. A refused key brings up the key's form if it `locks`.
export async function call(
  { path, query = [], body, method = body ? "POST" : "GET", headers },
  { as = "json", signal, seconds = LONG_SECONDS, locks = true } = {},
) {
  const controller = new AbortController();
  const stop = () => controller.abort();
  const timer = setTimeout(stop, 1000 * seconds);
  if (signal?.aborted) stop();
  signal?.addEventListener("abort", stop);
  try {
    const options = {
      method,
      body,
      headers: { ...ownHeaders(), ...headers },
      cache: "no-store",
      signal: controller.signal,
    };
    const response = await fetch(`${path}?${new URLSearchParams(query)}`, options);
    if (!response.ok && response.status !== 304) throw await refusalOf(response, locks);
    return await (typeof as === "function" ? as(response) : response[as]());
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
