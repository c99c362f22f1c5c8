// Asking for the key. It is part of the page, and not a dialog that could be dismissed.
import { make } from "../dom.js";
import { recall, remember } from "../memory.js";
import { say } from "../words.js";

export function keyForm(given) {
  const wrong = Boolean(recall("key"));
  const input = make("input", {
    id: "key",
    type: "password",
    autocomplete: "off",
    required: true,
    "aria-invalid": wrong,
    "aria-describedby": "key-error",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    remember("key", input.value);
    given();
  };
  return make(
    "form",
    { className: "card key", onsubmit },
    make("p", {}, say("key_needed")),
    make(
      "label",
      "field",
      say("key"),
      input,
      make("small", { id: "key-error", className: "fault", role: "alert" }, wrong && say("key_wrong")),
    ),
    make("button", "primary", say("key_use")),
  );
}
