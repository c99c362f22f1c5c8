// Keeping up with the board, and knowing when what is on screen can no longer be trusted.
import { QUICK_SECONDS, call, events } from "../api.js";
import { say } from "../words.js";
import { messageOf } from "./outcomes.js";

const POLL_SECONDS = 5;
const STALE_SECONDS = 15; // after which a hung connection counts as lost, though it has not failed

export class Watch {
  latest; // what `read` last gave
  lost = null; // why that may be out of date, in words
  lacksLimits = false; // the service answers, and no longer has the limits that were chosen
  heardAt; // when the request was sent that last confirmed it

  #etag = null;
  #polling = new AbortController();
  #next;

  // `request()` asks for the board. `read(board, signal)` fetches whatever else depends on it.
  // `changed` is called when `latest` or `lost` changes, and `heard` at every answer.
  constructor(lifetime, { request, read = (board) => board, changed, heard = () => {} }) {
    Object.assign(this, { lifetime, request, read, changed, heard });
    const clock = setInterval(() => this.#checkAge(), 1000);
    lifetime.addEventListener("abort", () => {
      clearInterval(clock);
      this.#stop();
    });
    const whileShown = { signal: lifetime };
    // A hidden tab may be put to sleep, and is painted as it was before any script runs again.
    const shownOrHidden = () => (document.hidden ? this.#pause() : this.#poll());
    document.addEventListener("visibilitychange", shownOrHidden, whileShown);
    addEventListener("storage", () => this.changed(), whileShown); // another tab's draft withholds green
    addEventListener("online", () => this.#poll(), whileShown);
    this.#poll();
  }

  // Asks for everything again. `known` is a newer state than any poll now under way can bring.
  restart(known) {
    this.#etag = null;
    Object.assign(this, { latest: known, lost: null, heardAt: known && Date.now() });
    this.changed();
    this.#poll();
  }

  // Asks for everything again, and says whether `latest` is now that answer.
  async confirm() {
    this.#etag = null;
    const polled = this.#poll();
    const { signal } = this.#polling;
    await polled;
    return !signal.aborted && !this.lost;
  }

  #stop() {
    clearTimeout(this.#next);
    this.#polling.abort();
  }

  #pause() {
    this.#stop();
    this.#lose(say("lost_asleep"));
  }

  #lose(why, lacksLimits = false) {
    if (why === this.lost) return;
    Object.assign(this, { lost: why, lacksLimits });
    if (lacksLimits) events.dispatchEvent(new Event("limits"));
    this.changed();
  }

  // By the wall clock, which also runs while the machine sleeps, and may be set back.
  get #isStale() {
    return Math.abs(Date.now() - this.heardAt) > 1000 * STALE_SECONDS;
  }

  #checkAge() {
    if (this.#isStale && !this.lost) this.#lose(say("timed_out", { seconds: STALE_SECONDS }));
  }

  async #poll() {
    this.#stop();
    if (this.lifetime.aborted) return;
    const { signal } = (this.#polling = new AbortController());
    const sentAt = Date.now();
    try {
      const { etag, latest } = await this.#fetch(signal);
      if (signal.aborted) return;
      const isSame = latest === this.latest && !this.lost;
      this.#etag = etag;
      Object.assign(this, { latest, lost: null, heardAt: sentAt });
      this.#checkAge(); // the machine may have slept while the answer was on its way
      if (!isSame) this.changed();
      this.heard();
    } catch (error) {
      if (signal.aborted) return;
      const lacksLimits = error.code === "unknown_model";
      this.#lose(lacksLimits ? say("limits_gone") : messageOf(error), lacksLimits);
    }
    this.#next = setTimeout(() => this.#poll(), 1000 * POLL_SECONDS);
  }

  async #fetch(signal) {
    const as = async (reply) => [reply.headers.get("ETag"), reply.status !== 304 && (await reply.json())];
    const headers = this.#etag ? { "If-None-Match": this.#etag } : {};
    const [etag, board] = await call({ ...this.request(), headers }, { as, signal, seconds: QUICK_SECONDS });
    if (!board) return { etag: this.#etag, latest: this.latest };
    return { etag, latest: await this.read(board, signal) };
  }
}
