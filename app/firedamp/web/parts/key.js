// Asking for the key. It is part of the page, and not a dialog that could be dismissed.
import { button, checkbox, hint, make } from "../dom.js";
import { givenKey, kept, useKey } from "../memory.js";
import { user } from "../user.js";
import { say } from "../words.js";

const roleName = (role) => say(`role_${role}`);

export const holder = () => user && say("key_holder", { name: user.name, role: roleName(user.role) });

// `role` is what the view needs. `cancel` is given where the user asked for this form.
export function keyForm(given, { role, cancel } = {}) {
  const wrong = Boolean(givenKey()) && !user && !cancel;
  let onDevice = Boolean(kept("key"));
  const input = make("input", {
    id: "key",
    type: "password",
    autocomplete: "off",
    required: true,
    "aria-invalid": wrong,
    "aria-describedby": "key-error",
  });
  const use = (key) => {
    useKey(key, onDevice);
    given();
  };
  const onsubmit = (event) => {
    event.preventDefault();
    use(input.value.trim());
  };
  const why = () => {
    if (cancel) return user ? say("key_in_use", { holder: holder() }) : say("key_wanted");
    if (!role) return say("key_needed");
    return user
      ? say("role_too_low", { holder: holder(), role: roleName(role) })
      : say("role_needed", { role: roleName(role) });
  };
  return make(
    "form",
    { className: "card key", onsubmit },
    make("p", {}, why()),
    make(
      "label",
      "field",
      say("key"),
      input,
      make("small", { id: "key-error", className: "fault", role: "alert" }, wrong && say("key_wrong")),
    ),
    checkbox(say("key_keep"), onDevice, (ticked) => (onDevice = ticked), { id: "key-keep" }),
    make(
      "div",
      "actions",
      make("button", "primary", say("key_use")),
      cancel && givenKey() && button(say("key_forget"), () => use(undefined)),
      cancel && button(say("cancel"), cancel),
    ),
    (role || cancel) &&
      hint(say("key_source"), " ", make("code", {}, `firedamp keys add NAME --role ${role ?? "engineer"}`)),
  );
}
