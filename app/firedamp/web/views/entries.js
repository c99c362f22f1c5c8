// Every entry of the record, a kind at a time.
import { fill, make, select } from "../dom.js";
import { recall, remember } from "../memory.js";
import { receipt } from "../parts/dialog.js";
import { ANSWERS, kindName } from "../parts/entry.js";
import { entryList } from "../parts/entry_list.js";
import { recordView } from "../parts/record_view.js";
import { setup } from "../setup.js";
import { say } from "../words.js";

const MEMORY = "kind of entry";

function build(lifetime, query) {
  let [list, current] = [null, new AbortController()];
  const [shown, done] = [make("div", {}), receipt(() => list.reload())];
  lifetime.addEventListener("abort", () => current.abort());

  function show(conditions) {
    current.abort();
    current = new AbortController();
    remember(MEMORY, kind.value);
    list = entryList({ name: kind.value, lifetime: current.signal, query: conditions, done: done.show });
    fill(done.element);
    fill(shown, list.element);
  }

  const kinds = [...setup.kinds.map(({ name }) => name), ANSWERS].map((name) => [name, kindName(name)]);
  const kind = select(kinds, query.get("kind") ?? recall(MEMORY, "face"), {
    id: "kind",
    onchange: () => show(new URLSearchParams()),
  });
  show(query);
  return [done.element, make("div", "card", make("label", "inline", say("entries_of"), kind), shown)];
}

export const entries = recordView(build);
