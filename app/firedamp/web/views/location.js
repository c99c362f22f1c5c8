// One location.
import { QUICK_SECONDS, Refusal, call } from "../api.js";
import { anyOffer } from "../chooser.js";
import { button, hint, make } from "../dom.js";
import { answerOf } from "../parts/answer.js";
import { fieldsFor } from "../parts/form.js";
import { panel } from "../parts/panel.js";
import { listed, nameOf, say } from "../words.js";

// Whether the values now in the form were assessed. If so, another model or language answers at once.
let asked = false;

function build(offer, lifetime) {
  const [fields, result] = [fieldsFor(offer), panel(lifetime)];
  let faulty;

  async function answer(signal) {
    const query = [
      ["model", offer.name],
      ["explain", "true"],
    ];
    const request = { path: `predict/${offer.task}/typed`, query, body: JSON.stringify(fields.values()) };
    try {
      const reply = await call(request, { signal, seconds: QUICK_SECONDS });
      fields.showReadings(reply.read);
      return answerOf(reply, offer);
    } catch (error) {
      faulty = error.fields?.length > 0 && fields.showFaults(error.fields);
      if (!faulty) throw error;
      const names = listed(error.fields.map(({ field }) => nameOf(field)));
      throw new Refusal({ ...error, message: say("mend_fields", { names }) });
    }
  }

  async function onsubmit(event) {
    event.preventDefault();
    [asked, faulty] = [true, null];
    if (!(await result.run(answer))) return;
    const { top } = result.element.getBoundingClientRect();
    if (faulty) faulty.focus();
    else if (top < 0 || top > innerHeight / 2) {
      result.element.scrollIntoView();
      result.element.focus({ preventScroll: true });
    }
  }

  function withdraw() {
    asked = false;
    result.show(hint(say("no_result")));
  }

  const clear = button(say("clear_form"), () => {
    fields.clear();
    withdraw();
  });
  const actions = make(
    "div",
    "actions",
    make("button", { id: "assess", className: "primary" }, say("assess")),
    clear,
  );
  const form = make(
    "form",
    { className: "card", onsubmit, oninput: withdraw },
    fields.elements,
    hint(say("blank_hint")),
    actions,
  );
  result.element.setAttribute("aria-live", "polite");
  if (asked) result.run(answer);
  else withdraw();
  return [form, make("div", "card", result.element)];
}

export const location = { offers: anyOffer, build };
