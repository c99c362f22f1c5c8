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

async function holds({ copy }, content) {
  if (copy.size !== content.byteLength) return false;
  const [own, other] = [new Uint8Array(await copy.arrayBuffer()), new Uint8Array(content)];
  return own.every((byte, at) => byte === other[at]);
}

export class Files extends EventTarget {
  held = []; // of { name, copy, original }, and `from` if it was adopted
  #messages = []; // functions, so that they follow the language
  #queue = Promise.resolve();

  // `prompt` names the text that asks for such files, and `kind` the one that says what they are.
  constructor({ part = "file", prompt, kind, several = false }) {
    super();
    Object.assign(this, { part, prompt, kind, several });
  }

  // In turn, so that a large file cannot take the place of one that was chosen after it.
  take(files) {
    if (files.length > 0) this.#queue = this.#queue.then(() => this.#copy(files));
  }

  async #copy(files) {
    const spare = this.several ? [] : files.splice(1).map(({ name }) => name);
    this.#messages = spare.length > 0 ? [() => say("one_file_only", { names: listed(spare) })] : [];
    for (const original of files) {
      const { name } = original;
      const content = await original.arrayBuffer().catch(() => null);
      if (!this.several) this.held = [];
      if (!content) this.#messages.push(() => say("file_unreadable", { name }));
      else if (await this.#has(name, content)) this.#messages.push(() => say("file_held_already", { name }));
      else this.#add({ name, original, copy: new Blob([content]) });
    }
    this.#changed();
  }

  async #has(name, content) {
    const namesakes = this.held.filter(({ original }) => original.name === name);
    return (await Promise.all(namesakes.map((file) => holds(file, content)))).includes(true);
  }

  // Two folders may each have a ledger of one name, so a second never replaces the first.
  #add(file) {
    const wanted = file.original.name;
    let name = wanted;
    for (let number = 2; this.held.some((each) => each.name === name); number += 1)
      name = wanted.replace(/(\.[^.]*)?$/, (extension) => ` (${number})${extension}`);
    if (name !== wanted) this.#messages.push(() => say("file_renamed", { name: wanted, second: name }));
    this.held = [...(this.several ? this.held : []), { ...file, name }];
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }

  // A file that another `Files` holds.
  adopt(file) {
    this.#messages = [];
    if (this.held.some(({ copy }) => copy === file.copy)) return;
    this.#add({ ...file, from: file });
    this.#changed();
  }

  remove(gone) {
    [this.held, this.#messages] = [this.held.filter((file) => file !== gone), []];
    this.#changed();
  }

  move(file, to) {
    to.adopt(file);
    this.remove(file);
  }

  // Chromium refuses to read a file that has been saved since it was chosen. Firefox cannot tell.
  async #outdated() {
    const { held } = this;
    const readable = await Promise.all(held.map(({ original }) => canBeRead(original)));
    return held.filter((_, at) => !readable[at]).map(({ name }) => say("file_changed", { name }));
  }

  notes(lifetime) {
    const element = make("div", { role: "status" });
    const show = async () =>
      fill(element, [...(await this.#outdated()), ...this.#messages.map((words) => words())].map(note));
    this.addEventListener("change", show, { signal: lifetime });
    addEventListener("focus", show, { signal: lifetime }); // on coming back from Excel
    show();
    return element;
  }

  picker(lifetime) {
    const onchange = ({ target }) => {
      this.take([...target.files]);
      target.value = ""; // so that the same file, once corrected, can be chosen again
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
    const chips = make("div", "chips");
    const chip = (file) => {
      const remove = button("✕", () => (this.remove(file), input.focus()), {
        "aria-label": say("remove_file", file),
      });
      return make("span", "chip", file.name, remove);
    };
    const show = () => fill(chips, this.held.map(chip));
    this.addEventListener("change", show, { signal: lifetime });
    show();
    const zone = make(
      "label",
      "drop",
      input,
      make("b", {}, say(this.prompt)),
      make("small", {}, say("or_drop")),
    );
    return make("div", { className: "picker", ondrop }, zone, chips, this.notes(lifetime));
  }
}
