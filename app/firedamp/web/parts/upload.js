// What every view of files shares: choosing them, showing how they were read, and asking again.
import { call } from "../api.js";
import { button, fill, hint, keepingFocus, make } from "../dom.js";
import { say } from "../words.js";
import { UploadChoices } from "./choices.js";
import { fileReading, needsALook } from "./columns.js";
import { Files } from "./files.js";
import { nameChoices } from "./names.js";
import { question } from "./outcomes.js";
import { panel } from "./panel.js";

const PHONE_WIDTH = 640;

// The service's account of a file, with the remarks that it no longer lists because they are ignored.
function described(file, { ignoredTexts }) {
  // Among several files it writes a.csv:column_C, but a choice must outlast their number.
  const plain = (each) => ({ ...each, key: each.key.replace(/^.*:(?=(column_[A-Z]+|row_\d+)$)/, "") });
  const texts = [...file.texts, ...[...ignoredTexts.values()].map((text) => ({ ...text, ignored: true }))];
  return { ...file, columns: file.columns.map(plain), notes: file.notes.map(plain), texts };
}

export class Upload {
  choices = new UploadChoices();
  #unsorted = new Files({ several: true }); // dropped beside the boxes

  // The first of the `Files` is needed, and any others are optional.
  constructor(...parts) {
    this.parts = parts;
    const update = () => this.choices.setFiles(parts.flatMap(({ held }) => held));
    for (const files of parts) files.addEventListener("change", update);
  }

  get stem() {
    return this.parts[0].held[0].name.replace(/\.[^.]*$/, "");
  }

  // Files dropped anywhere on the page. Where there are several boxes, the user is asked which.
  take(dropped) {
    (this.parts.length > 1 ? this.#unsorted : this.parts[0]).take(dropped);
  }

  #whichBox(file) {
    const put = (files) => button(say(files.kind ?? files.prompt), () => this.#unsorted.move(file, files));
    const leave = button(say("remove_file", file), () => this.#unsorted.remove(file));
    return question(say("which_box", file), this.parts.map(put), leave);
  }

  #request(route, offer) {
    const body = new FormData();
    for (const { part, held } of this.parts) for (const { copy, name } of held) body.append(part, copy, name);
    return { path: `${route}/file`, query: [["model", offer.name], ...this.choices.query], body };
  }

  #reading(files, changed) {
    const columns = files.flatMap((file) => file.columns);
    const counts = say("reading_counts", {
      read: columns.filter((column) => column.meaning).length,
      count: columns.length,
    });
    const attention = files.some(needsALook) && make("span", "tag doubt", say("reading_attention"));
    const ofFile = (file, at) => {
      const choices = this.choices.of(this.choices.files[at]);
      const changedHere = (change) =>
        changed(() => {
          const { sheet } = choices;
          change();
          if (choices.sheet !== sheet) this.choices.distinct.clear(); // as for a new file
        });
      return [files.length > 1 && make("h3", {}, file.name), fileReading(file, at, choices, changedHere)];
    };
    return [
      make(
        "summary",
        { id: "reading-summary" },
        say("reading"),
        " ",
        make("small", {}, counts),
        " ",
        attention,
      ),
      files.length > 1 && hint(say("own_choices")),
      files.map(ofFile),
    ];
  }

  // `answer(request, signal, files, { changed, showNames })` gives the result, where `files` says
  // how each was read. `more(files, changed)` gives further controls. `inspection` is the path
  // that says how files are read, for a route that is no question's.
  build({ route, inspection, offer, lifetime, answer, more }) {
    const result = panel(lifetime);
    const reading = make("details", { id: "reading", hidden: true });
    const [controls, names] = [make("div", {}), make("div", { id: "names", tabIndex: -1 })];

    const changed = (change) => {
      change();
      run();
    };

    const showNames = (unmatched = []) => {
      const hadFocus = names.contains(document.activeElement);
      fill(names, nameChoices(unmatched, this.choices, changed));
      if (hadFocus) names.focus({ preventScroll: true });
    };

    const showReading = (files) => {
      keepingFocus(() => {
        fill(reading, this.#reading(files, changed));
        fill(controls, more?.(files, changed));
      });
      // It starts open unless it would push the results far down: on a phone, or with several files.
      if (reading.hidden)
        reading.open = files.length === 1 && (needsALook(files[0]) || innerWidth > PHONE_WIDTH);
      reading.hidden = files.every(({ columns, sheets }) => columns.length === 0 && sheets.length < 2);
    };

    const job = async (signal) => {
      const request = this.#request(route, offer);
      const query = inspection ? request.query : [...request.query, ["route", route]];
      const inspected = await call({ ...request, path: inspection ?? "inspect/file", query }, { signal });
      const files = inspected.files.map((file, at) =>
        described(file, this.choices.of(this.choices.files[at])),
      );
      showReading(files);
      return answer(request, signal, files, { changed, showNames }).catch((error) => {
        if (error.status === 422) reading.open = true; // the cause is most often a column
        throw error;
      });
    };

    // No verdict is shown while a dropped file, which may hold an outburst, is left out of it.
    const run = () => {
      showNames();
      if (this.#unsorted.held.length > 0)
        result.show(this.#unsorted.held.map((file) => this.#whichBox(file)));
      else if (this.parts[0].held.length > 0) result.run(job);
      else result.show();
    };

    const startOver = () => {
      reading.hidden = true;
      fill(controls);
      run();
    };

    for (const files of [...this.parts, this.#unsorted])
      files.addEventListener("change", startOver, { signal: lifetime });
    run();
    const pickers = make(
      "div",
      "pickers",
      this.parts.map((files) => files.picker(lifetime)),
    );
    return [
      make("div", "card inputs", pickers, this.#unsorted.notes(lifetime), reading, controls, names),
      make("div", "card", result.element),
    ];
  }
}
