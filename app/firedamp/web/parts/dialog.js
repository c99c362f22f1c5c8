// A dialog in which a change is described, reviewed and then made.
import { Refusal } from "../api.js";
import { button, fill, hint, make } from "../dom.js";
import { count } from "../figures.js";
import { say } from "../words.js";
import { amendment, linkTo, reasonsOf } from "./entry.js";
import { note } from "./outcomes.js";
import { refusal, review } from "./review.js";

export function openDialog(lifetime, title, ...content) {
  const close = () => dialog.close();
  const dialog = make(
    "dialog",
    { className: "change-dialog", "aria-labelledby": "dialog-title", onclose: () => dialog.remove() },
    make("div", "title", make("h2", { id: "dialog-title" }, title), button(say("dialog_close"), close)),
    content,
  );
  lifetime.addEventListener("abort", close);
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector("input, select")?.focus();
  return dialog;
}

export const labelled = (text, control, help) =>
  make("label", "labelled", make("span", {}, text), control, help && make("small", {}, help));

export const reasonBox = () =>
  make("input", { name: "reason", required: true, maxLength: 1000, autocomplete: "off" });

export const mustSay = (key) => {
  throw new Refusal({ message: say(key) });
};

const stillPending = ({ pending }) =>
  pending.length > 0 && [note(say("will_be_pending")), pending.slice(0, 1).map(reasonsOf)];

// `request()` is made from what `content` holds. Any edit withdraws the review, so that what is
// confirmed is what was shown.
export function changeDialog(lifetime, { title, content, request, verb, lead = () => [], done }) {
  const shown = make("div", {});
  let current = new AbortController();

  function withdraw() {
    current.abort();
    current = new AbortController();
    fill(shown);
    submit.hidden = false;
  }

  function finish(reply) {
    dialog.close();
    done(reply);
  }

  async function onsubmit(event) {
    event.preventDefault();
    withdraw();
    const { signal } = current;
    fill(shown, make("p", { className: "working", role: "status" }, say("working")));
    try {
      const first = (reply) => [lead(reply), stillPending(reply)];
      const element = await review({
        request: await request(),
        signal,
        verb: () => verb,
        lead: first,
        done: finish,
      });
      if (signal.aborted) return;
      fill(shown, element);
      element.focus();
      submit.hidden = true;
    } catch (error) {
      if (!signal.aborted) fill(shown, refusal(error));
    }
  }

  const submit = make("button", "primary", say("review_it"));
  const form = make("form", { onsubmit, oninput: withdraw }, content, make("div", "actions", submit));
  const dialog = openDialog(lifetime, title, form, shown);
  dialog.addEventListener("close", () => current.abort());
}

export function voidDialog(lifetime, [id, ...also], done) {
  const reason = reasonBox();
  changeDialog(lifetime, {
    title: also.length > 0 ? say("void_several", { count: count(also.length + 1) }) : say("void_one", { id }),
    content: [hint(say("void_meaning")), labelled(say("reason_label"), reason)],
    request: () => amendment(id, "void", { reason: reason.value, also }),
    verb: say("void_verb"),
    done: (reply) => done(say("voided_count", { count: count(reply.ids.length) }), reply),
  });
}

// Says what was done. It takes the focus, as the button that had it is drawn anew.
export function receipt(reload) {
  const element = make("div", { id: "receipt", role: "status", tabIndex: -1 });
  function show(text, { pending_count: pending = 0 } = {}) {
    const next = pending > 0 && [" ", say("is_pending_now"), " ", linkTo("pending", say("go_pending"))];
    fill(element, make("p", {}, text, next)).focus();
    reload();
  }
  return { element, show };
}
