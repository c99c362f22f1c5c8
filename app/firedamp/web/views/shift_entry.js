// The technician at one face: its next step, the entry, and one answer.
import { button, fill, hint, make } from "../dom.js";
import { Draft, INDICES, keyOf } from "../parts/drafts.js";
import { entryForm } from "../parts/entry_form.js";
import { messageOf } from "../parts/outcomes.js";
import { mayShowDanger } from "../parts/slips.js";
import { RECORD, addressOf, assumedKind, boardOf, groundOf, limitsChooser, readFace } from "../parts/sources.js";
import { Held, faceIn, prepare, send } from "../parts/storing.js";
import { faceBanner, lostBanner, withheldFor } from "../parts/tiles.js";
import { Watch } from "../parts/watch.js";
import { mayActAs } from "../user.js";
import { nameOf, named, say, worded } from "../words.js";

// The kind of entry that each next step calls for.
const STAGES = {
  advance: "advance",
  predict: "prediction",
  local_measure: "measure",
  check: "check",
};

function stageFor({ next_step: step, warnings } = { next_step: "predict" }) {
  if (step !== "regional_measure") return STAGES[step];
  if (!mayActAs("engineer")) return "sign";
  return warnings.some(({ code }) => code === "regional_check_due") ? "regional_check" : "regional_measure";
}

function usualIndices(steps) {
  const last = steps.findLast(({ highest }) => Object.keys(highest).length > 0)?.highest ?? { k1: 0 };
  const used = INDICES.filter((index) => index in last);
  return used.some((index) => index.startsWith("cuttings")) ? used : [...used, "cuttings_kg_m"];
}

function faultList(faults) {
  const item = ({ box, message }) => {
    const input = box && document.getElementById(box);
    if (!input) return make("li", {}, message);
    input.setAttribute("aria-invalid", true);
    input.closest("details")?.setAttribute("open", "");
    const title = input.getAttribute("aria-label") ?? input.labels[0].firstChild.textContent;
    return make(
      "li",
      {},
      button(named(title, message), () => input.focus(), { className: "link" }),
    );
  };
  const unique = new Map(faults.map((fault) => [`${fault.box} ${fault.message}`, fault]));
  return make("ul", "reasons", [...unique.values()].map(item));
}

function receipt({ pending, warnings }, { stage, sent }) {
  const waiting = [
    ...new Set(pending.flatMap(({ reasons }) => reasons.map(({ message }) => worded(message)))),
  ];
  return [
    make(
      "p",
      "receipt",
      `✓ ${say("shift_stored", { stage: say(`stage_${stage}`), time: sent.rows[0].date })}`,
    ),
    sent.note && make("p", "note", say(sent.note)),
    waiting.length > 0 && make("p", "note", waiting.join(" "), " ", say("shift_pending")),
    warnings.map(({ message }) => make("p", "note", worded(message))),
  ];
}

export function faceEntry(face, lifetime) {
  const alarm = make("div", { id: "lost", role: "alert" });
  const answer = make("div", { id: "result", tabIndex: -1 });
  const trouble = make("div", { id: "trouble", role: "alert", tabIndex: -1 });
  const kind = make("small", { id: "face-kind" });
  const store = make("button", { id: "store", className: "primary" });
  const clear = button(say("shift_clear"), confirmClearing, { id: "clear" });
  const form = entryForm(edited);
  let draft = new Draft(face);
  let [stored, isBusy, isChosen] = [null, false, false]; // the last receipt; the user has set the form up

  let wasUntested = false; // when the form was drawn

  const isUntested = () => watch.latest === null || watch.latest?.face.last_test === null;

  function showAnswer() {
    const { latest, lost } = watch;
    const state = () => {
      if (latest) return faceBanner(latest.face, withheldFor(watch, face));
      return latest === null
        ? make("p", "note", say("shift_unknown_face"))
        : !lost && hint(say("connecting"));
    };
    const needsRegional = latest?.face.next_step === "regional_measure";
    fill(alarm, lostBanner(watch));
    if (latest?.steps) {
      const own = say(`shift_face_type_${assumedKind(latest)}`) ?? say("not_stated");
      fill(kind, named(nameOf("face_type"), own));
    }
    fill(
      answer,
      stored,
      state(),
      needsRegional && make("p", "note", say(mayActAs("engineer") ? "shift_regional_yours" : "shift_regional")),
      !draft.isEmpty && make("p", "note", say(draft.sent ? "shift_unconfirmed" : "shift_unstored")),
    );
  }

  function showControls() {
    form.element.disabled = isBusy || Boolean(draft.sent);
    fill(store, say(isBusy ? "shift_storing" : draft.sent ? "shift_send_again" : "shift_store"));
    store.classList.toggle("busy", isBusy);
    clear.hidden = draft.isEmpty || form.element.disabled;
  }

  function showForm() {
    const { face: state, steps = [] } = watch.latest ?? {};
    if (draft.isEmpty && !isChosen) {
      draft.stage = stageFor(state);
      if (watch.latest?.steps || !draft.indices) draft.indices = usualIndices(steps);
    }
    form.show(draft, (wasUntested = isUntested()));
    showControls();
  }

  function edited() {
    [stored, isChosen] = [null, true];
    draft.awaitsContact = false;
    draft.save();
    fill(trouble);
    showAnswer();
    showControls();
  }

  function startAgain() {
    const { indices } = draft;
    [draft, isChosen] = [new Draft(face), false];
    draft.indices ??= indices;
    fill(trouble);
    showForm();
    showAnswer();
  }

  function confirmClearing() {
    const throwAway = () => {
      draft.discard();
      startAgain();
      answer.focus();
    };
    const keepIt = button(say("cancel"), () => {
      fill(trouble);
      clear.focus();
    });
    tell(say("shift_clear_sure"), make("div", "actions", button(say("shift_clear_yes"), throwAway), keepIt));
  }

  function tell(title, ...more) {
    fill(trouble, make("div", "banner doubt", make("p", {}, make("b", {}, title)), more)).focus();
  }

  function explain(error) {
    if (!(error instanceof Held))
      return tell(say(draft.sent ? "shift_unconfirmed" : "shift_kept"), make("p", {}, messageOf(error)));
    const offer = (id) => button(say(`shift_answer_${id}`), () => answerWith(id), { id });
    const { faults, answers } = error;
    return tell(
      say("shift_held"),
      faultList(faults),
      answers.includes("insist") && hint(say("shift_insist_hint")),
      make("div", "actions", answers.map(offer)),
    );
  }

  function answerWith(given) {
    if (given !== "precursor") return submit(given);
    draft.boxes.precursor = "yes";
    return submit("latest");
  }

  async function submit(given) {
    if (isBusy) return;
    isBusy = true;
    fill(trouble);
    showControls();
    try {
      if (!draft.sent) await prepare(draft, { answer: given, signal: lifetime });
      const reply = await send(draft, lifetime);
      const state = faceIn(reply, draft.sent.rows[0]);
      [stored, isBusy] = [receipt(reply, draft), false];
      startAgain();
      watch.restart(state && { face: state });
      answer.focus();
    } catch (error) {
      isBusy = false;
      if (lifetime.aborted) return;
      showForm();
      showAnswer();
      explain(error);
    }
  }

  function changed() {
    const own = watch.latest?.face.face;
    // A face has one address, so that its draft is found again.
    if (own && keyOf(own) !== keyOf(face) && draft.isEmpty && !stored)
      location.replace(addressOf("shift", own));
    showAnswer();
    const followsFace = draft.isEmpty && !isChosen;
    if (followsFace || wasUntested !== isUntested()) showForm();
  }

  // Danger, and what may already be stored, are sent as soon as the service answers.
  function heard() {
    if (isBusy) return;
    if (draft.sent || (draft.awaitsContact && mayShowDanger(draft, watch.latest))) submit();
    else if (draft.awaitsContact) {
      draft.awaitsContact = false;
      draft.save();
      fill(trouble, make("p", "note", say("shift_contact_again")));
    }
  }

  const read = (_, signal) => readFace(face, signal);
  const watch = new Watch(lifetime, { request: boardOf(RECORD), read, changed, heard });
  // Another tab has changed this draft, or stored it.
  function elsewhere({ key }) {
    if (key !== keyOf(face) || isBusy) return;
    stored = null;
    startAgain();
    watch.restart();
  }
  addEventListener("storage", elsewhere, { signal: lifetime });
  startAgain();

  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  const links = make(
    "div",
    "actions links",
    make("a", { href: "#shift" }, say("shift_other_face")),
    make("a", { href: addressOf("history", face) }, say("shift_history")),
  );
  return [
    alarm,
    make(
      "div",
      "face-title",
      make("h2", {}, face.face, " ", make("small", {}, groundOf(face, "face")), " ", kind),
      limitsChooser(lifetime, () => watch.restart()),
      links,
    ),
    answer,
    make(
      "form",
      { className: "card", onsubmit },
      form.element,
      trouble,
      make("div", "actions sending", store, clear),
    ),
  ];
}
