// What every view of files shares: choosing them, showing how they were read, and asking again.
import { call } from "../api.js";
import { fill, hint, keepingFocus, make } from "../dom.js";
import { say } from "../words.js";
import { Choices } from "./choices.js";
import { fileReading, needsALook } from "./columns.js";
import { panel } from "./panel.js";

const PHONE_WIDTH = 640;

export class Upload {
  choices = new Choices();

  // The first of the `Files` is needed, and any others are optional.
  constructor(...parts) {
    this.parts = parts;
    for (const files of parts) files.addEventListener("change", () => this.choices.reset());
  }

  get stem() {
    return this.parts[0].held[0].name.replace(/\.[^.]*$/, "");
  }

  #request(route, offer) {
    const body = new FormData();
    for (const { part, held } of this.parts) for (const { copy, name } of held) body.append(part, copy, name);
    return { path: `${route}/file`, query: [["model", offer.name], ...this.choices.query], body };
  }

  // `answer(request, signal, files)` gives the result. `more(files, changed)` gives further controls.
  build({ route, offer, lifetime, answer, more }) {
    const [result, reading, controls] = [
      panel(lifetime),
      make("details", { id: "reading", hidden: true }),
      make("div", {}),
    ];

    const changed = (change) => {
      change();
      run();
    };

    const showReading = (files) => {
      const columns = files.flatMap((file) => file.columns);
      const counts = say("reading_counts", {
        read: columns.filter((column) => column.meaning).length,
        count: columns.length,
      });
      const doubtful = files.some(needsALook);
      const summary = make(
        "summary",
        { id: "reading-summary" },
        say("reading"),
        " ",
        make("small", {}, counts),
        " ",
        doubtful && make("span", "tag doubt", say("reading_attention")),
      );
      const each = files.map((file, at) => [
        files.length > 1 && make("h3", {}, file.name),
        fileReading(file, at, this.choices, changed),
      ]);
      keepingFocus(() => {
        fill(reading, summary, files.length > 1 && hint(say("shared_choices")), each);
        fill(controls, more?.(files, changed));
      });
      // It starts open unless it would push the results far down: on a phone, or with several files.
      if (reading.hidden) reading.open = files.length === 1 && (doubtful || innerWidth > PHONE_WIDTH);
      reading.hidden = columns.length === 0 && files.every(({ sheets }) => sheets.length < 2);
    };

    const job = async (signal) => {
      const request = this.#request(route, offer);
      const { files } = await call(
        { ...request, path: "inspect/file", query: [...request.query, ["route", route]] },
        { signal },
      );
      showReading(files);
      return answer(request, signal, files).catch((error) => {
        if (error.status === 422) reading.open = true; // the mend is most often there
        throw error;
      });
    };

    const run = () => (this.parts[0].held.length > 0 ? result.run(job) : result.show());

    const startOver = () => {
      reading.hidden = true;
      fill(controls);
      run();
    };

    for (const files of this.parts) files.addEventListener("change", startOver, { signal: lifetime });
    run();
    const pickers = make(
      "div",
      "pickers",
      this.parts.map((files) => files.picker(lifetime)),
    );
    return [make("div", "card inputs", pickers, reading, controls), make("div", "card", result.element)];
  }
}
