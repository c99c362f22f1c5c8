// Chosen files. Each is copied when it is chosen, so that a download is of what is on screen
// whatever is saved over the file afterwards.
import { button, fill, make } from "../dom.js";
import { listed, say } from "../words.js";
import { note } from "./outcomes.js";

const canBeRead = (file) =>
  file
    .slice(0, 1)
    .arrayBuffer()
    .then(
      () => true,
      () => false,
    );

export class Files extends EventTarget {
  held = []; // of { name, copy, original }
  #complaints = []; // functions, so that they follow the language
  #turn = Promise.resolve();

  constructor({ part = "file", prompt, several = false }) {
    super();
    Object.assign(this, { part, prompt, several });
  }

  // In turn, so that a large file cannot take the place of one that was chosen after it.
  take(files) {
    if (files.length > 0) this.#turn = this.#turn.then(() => this.#copy(files));
  }

  async #copy(files) {
    const spare = this.several ? [] : files.splice(1).map(({ name }) => name);
    this.#complaints = spare.length > 0 ? [() => say("one_file_only", { names: listed(spare) })] : [];
    for (const original of files) {
      const { name } = original;
      const content = await original.arrayBuffer().catch(() => null);
      this.held = this.several ? this.held.filter((file) => file.name !== name) : [];
      if (content) this.held.push({ name, original, copy: new Blob([content]) });
      else this.#complaints.push(() => say("file_unreadable", { name }));
    }
    this.dispatchEvent(new Event("change"));
  }

  #remove(gone) {
    [this.held, this.#complaints] = [this.held.filter((file) => file !== gone), []];
    this.dispatchEvent(new Event("change"));
  }

  // Chromium refuses to read a file that has been saved since it was chosen. Firefox cannot tell.
  async #outdated() {
    const readable = await Promise.all(this.held.map(({ original }) => canBeRead(original)));
    return this.held.filter((_, at) => !readable[at]).map(({ name }) => say("file_changed", { name }));
  }

  picker(lifetime) {
    const onchange = ({ target }) => {
      this.take([...target.files]);
      target.value = ""; // so that the same file, once mended, can be chosen again
    };
    const ondrop = (event) => {
      if (event.dataTransfer.files.length === 0) return;
      event.preventDefault();
      event.stopPropagation();
      this.take([...event.dataTransfer.files]);
    };
    const input = make("input", {
      id: this.part,
      type: "file",
      accept: ".xlsx,.xls,.xlsm,.ods,.csv,.tsv,.txt",
      multiple: this.several,
      onchange,
    });
    const [chips, notes] = [make("div", "chips"), make("div", { role: "status" })];
    const chip = (file) => {
      const remove = button("✕", () => (this.#remove(file), input.focus()), {
        "aria-label": say("remove_file", file),
      });
      return make("span", "chip", file.name, remove);
    };
    const showNotes = async () =>
      fill(notes, [...(await this.#outdated()), ...this.#complaints.map((words) => words())].map(note));
    const show = () => {
      fill(chips, this.held.map(chip));
      showNotes();
    };
    this.addEventListener("change", show, { signal: lifetime });
    addEventListener("focus", showNotes, { signal: lifetime }); // on coming back from Excel
    show();
    const zone = make(
      "label",
      "drop",
      input,
      make("b", {}, say(this.prompt)),
      make("small", {}, say("or_drop")),
    );
    return make("div", { className: "picker", ondrop }, zone, chips, notes);
  }
}
