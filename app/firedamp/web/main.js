// The frame: which view is shown, in which language, with which model.
import { QUICK_SECONDS, call, events } from "./api.js";
import { idOf, showChooser, titleOf } from "./chooser.js";
import { $, button, fill, hint, keepingFocus, make } from "./dom.js";
import { remember } from "./memory.js";
import { closePreview } from "./parts/documents.js";
import { keyForm } from "./parts/key.js";
import { failure, note } from "./parts/outcomes.js";
import { refresh, setup } from "./setup.js";
import { check } from "./views/check.js";
import { map, profile, report } from "./views/documents.js";
import { face, ledger } from "./views/ledger.js";
import { location as point } from "./views/location.js";
import { section } from "./views/section.js";
import { language, learnWords, say, switchLanguage } from "./words.js";

// A view has `offers()`, `build(offer, signal)`, and `files` if it takes any.
const VIEWS = { location: point, ledger, section, face, profile, map, check, report };
const built = new Map(); // by name, so that a ledger is not answered again on each visit
let ready = false;

const viewName = () => Object.keys(VIEWS).find((name) => `#${name}` === location.hash) ?? "location";

function discard(name) {
  built.get(name)?.controller.abort();
  built.delete(name);
}

const discardAll = () => Object.keys(VIEWS).forEach(discard);

function elementOf(name, offer) {
  if (built.get(name)?.id !== idOf(offer)) {
    discard(name);
    const controller = new AbortController();
    const element = make("div", name, VIEWS[name].build(offer, controller.signal));
    built.set(name, { id: idOf(offer), controller, element });
  }
  return built.get(name).element;
}

function showFrame() {
  const link = (name) =>
    make(
      "a",
      { id: `to-${name}`, href: `#${name}`, "aria-current": name === viewName() ? "page" : "false" },
      say(`view_${name}`),
    );
  document.documentElement.lang = language;
  keepingFocus(() => fill($("nav"), Object.keys(VIEWS).map(link)));
  $("nav").setAttribute("aria-label", say("views"));
  Object.assign($("#language"), { hidden: false, textContent: say("other_language") });
  $("#about").textContent = say(`about_${viewName()}`);
  $("footer span").textContent = say("disclaimer");
  $("footer a").textContent = say("interface");
  closePreview();
}

function showNotices() {
  const offer = showChooser(VIEWS[viewName()].offers(), show);
  fill($("#notices"), [offer?.caveats.join(" "), ...setup.faults].filter(Boolean).map(note));
  return offer;
}

function show() {
  showFrame();
  if (!ready) return;
  const [name, offer] = [viewName(), showNotices()];
  // A printout that is saved takes its name from the title.
  document.title = [say(`view_${name}`), offer && titleOf(offer), "Firedamp"].filter(Boolean).join(" · ");
  fill(
    $("#view"),
    offer ? elementOf(name, offer) : hint(say(setup.names.length ? "needs_model" : "nothing_offered")),
  );
}

function showInstead(content) {
  ready = false;
  discardAll();
  showFrame();
  $("#chooser").hidden = true;
  fill($("#notices"));
  fill($("#view"), content);
}

async function connect() {
  showInstead(hint(say("working")));
  try {
    await refresh();
    ready = true;
    show();
  } catch (error) {
    if (error.code !== "unauthorized") showInstead(failure(error, connect));
  }
}

function drop(event) {
  const files = [...event.dataTransfer.files];
  if (files.length === 0) return; // text that was dragged, perhaps into a field
  event.preventDefault();
  if (!VIEWS[viewName()].files) location.hash = "ledger";
  VIEWS[viewName()].files.take(files);
}

function listen() {
  events.addEventListener("locked", () => {
    showInstead(keyForm(connect));
    $("#key").focus();
  });
  events.addEventListener("changed", () => {
    fill($("#changed"), note([say("setup_changed"), " ", button(say("dismiss"), () => fill($("#changed")))]));
    discardAll();
    show();
  });
  events.addEventListener("faults", () => ready && showNotices());
  $("#language").onclick = () => {
    switchLanguage();
    fill($("#changed"));
    connect();
  };
  addEventListener("hashchange", () => {
    fill($("#changed"));
    show();
  });
  // Someone who comes back from training a model should not find the old one's answer.
  addEventListener("focus", () => ready && refresh().catch(() => {}));
  addEventListener(
    "dragover",
    (event) => event.dataTransfer.types.includes("Files") && event.preventDefault(),
  );
  addEventListener("drop", drop);
}

async function start() {
  // The link that `serve` prints holds a key, which must not stay in the address or the history.
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (key) {
    remember("key", key);
    history.replaceState(null, "", location.pathname);
  }
  try {
    learnWords(await call({ path: "words" }, { seconds: QUICK_SECONDS }));
  } catch {
    $("#no-words").hidden = false;
    return;
  }
  listen();
  connect();
}

start();
