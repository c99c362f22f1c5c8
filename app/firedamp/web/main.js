// The frame: which view is shown, in which language, with which model and which key.
import { QUICK_SECONDS, call, events } from "./api.js";
import { idOf, showChooser, titleOf } from "./chooser.js";
import { $, button, fill, hint, make } from "./dom.js";
import { remember } from "./memory.js";
import { VIEWS, address, showNavigation } from "./navigation.js";
import { closePreview } from "./parts/documents.js";
import { holder, keyForm } from "./parts/key.js";
import { failure, messageOf, note } from "./parts/outcomes.js";
import { RECORD, boardOf } from "./parts/sources.js";
import { refresh, setup } from "./setup.js";
import { identify, mayActAs } from "./user.js";
import { language, learnWords, say, switchLanguage } from "./words.js";

const RETRY_SECONDS = 5;
const built = new Map(); // by name, so that a ledger is not answered again on each visit
let asked; // what the service says of its models, and of the key: a view waits only for its own
let turn = 0; // of the latest change of view, which alone may be shown
let failedCheck = null;

function discard(name) {
  built.get(name)?.controller.abort();
  built.delete(name);
}

const discardAll = (which = () => true) => [...built.keys()].filter(which).forEach(discard);

function elementOf(name, offer, query) {
  const id = `${offer && idOf(offer)}?${query}`;
  if (built.get(name)?.id !== id) {
    discard(name);
    const controller = new AbortController();
    const element = make("div", name, VIEWS[name].build(offer, controller.signal, query));
    built.set(name, { id, controller, element });
  }
  return built.get(name).element;
}

function showFrame() {
  const { name } = address();
  document.documentElement.lang = language;
  document.title = [say(`view_${name}`), "Firedamp"].filter(Boolean).join(" · ");
  showNavigation(name);
  showHolder();
  Object.assign($("#language"), { hidden: false, textContent: say("other_language") });
  $("#about").textContent = say(`about_${name}`) ?? "";
  $("footer span").textContent = say("disclaimer");
  $("footer a").textContent = say("interface");
  closePreview();
}

const showHolder = () => Object.assign($("#holder"), { hidden: false, textContent: holder() ?? say("key") });

function showNotices() {
  const { offers } = VIEWS[address().name];
  const offer = offers && showChooser(offers(), show, address().name);
  if (!offers) $("#chooser").hidden = true;
  const unchecked = failedCheck && [
    say("check_failed", { cause: messageOf(failedCheck) }),
    " ",
    button(say("try_again"), checkAgain),
  ];
  const notices = offers ? [unchecked, offer?.caveats.join(" "), ...setup.faults] : [];
  fill($("#notices"), notices.filter(Boolean).map(note));
  return offer;
}

function showInstead(content) {
  turn += 1;
  discardAll((name) => VIEWS[name].live);
  $("#chooser").hidden = true;
  fill($("#notices"));
  fill($("#view"), content);
  $("#key")?.focus();
}

function showView({ name, query }) {
  const { offers, role } = VIEWS[name];
  if (role && !mayActAs(role)) return showInstead(keyForm(connect, { role }));
  const offer = showNotices();
  if (offers?.().length > 0 && !offer) return fill($("#view"), note(say("choose_again")));
  if (offers && !offer) {
    const toTraining = [say("needs_model"), " ", make("a", { href: "#train" }, say("go_train"))];
    return fill($("#view"), hint(setup.names.length ? toTraining : say("nothing_offered")));
  }
  // A printout that is saved takes its name from the title.
  if (offer) document.title = [say(`view_${name}`), titleOf(offer), "Firedamp"].join(" · ");
  return fill($("#view"), elementOf(name, offer, query));
}

async function show() {
  const mine = (turn += 1);
  discardAll((name) => VIEWS[name].live);
  showFrame();
  fill($("#notices"));
  fill($("#view"), hint(say("connecting")));
  try {
    if (!address().name) {
      const name = await home();
      if (mine !== turn) return;
      history.replaceState(null, "", `#${name}`);
      showFrame();
    }
    const { offers, role } = VIEWS[address().name];
    await Promise.all([offers && asked.setup, role && asked.user]);
    if (mine === turn) showView(address());
  } catch (error) {
    if (mine === turn) showFailure(error);
  }
}

function showFailure(error) {
  if (error.status === 401) return showInstead(keyForm(connect));
  showInstead(failure(error, connect));
  // Nobody stands by a screen on the wall to press the button.
  const failed = turn;
  return VIEWS[address().name]?.live && setTimeout(() => failed === turn && connect(), 1000 * RETRY_SECONDS);
}

// The board, once the record has faces. If the record cannot say, the board shows why.
async function home() {
  try {
    await asked.user;
    if (mayActAs("reader")) {
      const { faces } = await call(boardOf(RECORD)(), { seconds: QUICK_SECONDS });
      if (faces.length > 0) return "board";
    }
  } catch {
    return "board";
  }
  await asked.setup; // a key that is asked for now may yet lead to the board
  return "location";
}

function ask() {
  discardAll();
  failedCheck = null;
  asked = { setup: refresh(undefined, { locks: false }), user: identify() };
  // A failure is shown by the view that waits for it.
  Promise.allSettled([asked.setup, asked.user.then(showHolder)]);
}

function connect() {
  ask();
  show();
}

const showsModel = () => built.get(address().name)?.element.isConnected && VIEWS[address().name].offers;

// Someone who comes back from training a model should not find the old one's answer.
async function checkAgain() {
  if (!showsModel()) return;
  failedCheck = await refresh().then(
    () => null,
    (error) => error,
  );
  if (showsModel()) showNotices();
}

function drop(event) {
  const files = [...event.dataTransfer.files];
  if (files.length === 0) return; // text that was dragged, perhaps into a field
  event.preventDefault();
  if (!VIEWS[address().name]?.files) location.hash = "ledger";
  VIEWS[address().name].files.take(files);
}

function listen() {
  events.addEventListener("locked", () => {
    ask();
    showFrame();
    showInstead(keyForm(connect, { role: VIEWS[address().name]?.role }));
  });
  events.addEventListener("changed", () => {
    const wasShown = showsModel();
    discardAll((name) => VIEWS[name].offers);
    if (!wasShown) return;
    fill($("#changed"), note([say("setup_changed"), " ", button(say("dismiss"), () => fill($("#changed")))]));
    show();
  });
  events.addEventListener("checked", () => {
    const wasFailing = failedCheck;
    failedCheck = null;
    if (wasFailing && showsModel()) showNotices();
  });
  events.addEventListener("faults", () => showsModel() && showNotices());
  $("#holder").onclick = () => {
    closePreview();
    showInstead(keyForm(connect, { cancel: show }));
  };
  $("#language").onclick = () => {
    switchLanguage();
    fill($("#changed"));
    connect();
  };
  addEventListener("hashchange", () => {
    fill($("#changed"));
    if (takeKeyFromLink()) connect();
    else show();
  });
  addEventListener("focus", checkAgain);
  addEventListener(
    "dragover",
    (event) => event.dataTransfer.types.includes("Files") && event.preventDefault(),
  );
  addEventListener("drop", drop);
}

// The link that `serve` prints holds a key, which must not stay in the address or the history.
function takeKeyFromLink() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (key) {
    remember("key", key);
    history.replaceState(null, "", location.pathname);
  }
  return key;
}

async function start() {
  takeKeyFromLink();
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
