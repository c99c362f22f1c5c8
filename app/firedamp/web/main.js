// Wires the page together.
import { answerView } from "./answer.js";
import { address, call } from "./api.js";
import { $, banner, caution, make, panel } from "./dom.js";
import { catalogue, formFields, formValues } from "./form.js";
import { ledgerView } from "./ledger.js";
import { language, say, switchLanguage } from "./text.js";

const [notices, result, rows] = ["#notices", "#result", "#rows"].map((id) => panel($(id)));
let cards = [];
let faults = [];
let file = null;
let assessed = false;

const card = () => cards[$("#model").value];
const showError = (error) => notices.show(banner("error", error.message));

function clearResult() {
  assessed = false;
  result.show(make("p", { className: "hint" }, say("no_result")));
}

function showWords() {
  document.documentElement.lang = language;
  for (const element of document.querySelectorAll("[data-text]")) element.textContent = say(element.dataset.text);
  const chosen = $("#model").value || "0";
  const title = ({ task, name, demo }) => `${say(task)} · ${demo ? say("demo") : name}`;
  $("#model").replaceChildren(...cards.map((each, at) => new Option(title(each), at)));
  $("#model").value = chosen;
}

function showModel() {
  if (!card()) return;
  const { demo, synthetic, no_skill: noSkill } = card();
  const doubts = [demo && say("demo_notice"), synthetic && say("synthetic_notice"), noSkill && say("no_skill_notice")].filter(Boolean);
  notices.show(doubts.length > 0 && caution(doubts.join(" ")), faults.map((fault) => caution(fault.message)));
  $("#fields").replaceChildren(...formFields(card()));
  clearResult();
  readLedger();
}

function assess() {
  if (!card()) return;
  assessed = true;
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(formValues(card(), $("#form"))) };
  const url = address(`predict/${card().task}`, card(), [["explain", "true"]]);
  result.run(async () => answerView(await (await call(url, request)).json()));
}

function readLedger() {
  if (!file || !card()) return;
  const split = ([key, text]) => text.split(/[;；]/).filter((part) => part.trim()).map((part) => [key, part.trim()]);
  const choices = [...new FormData($("#choices-form"))].flatMap(split);
  rows.run(() => ledgerView(card(), file, choices));
}

async function showReport() {
  const page = await call(address(`models/${card().task}/report`, card()));
  $("iframe").srcdoc = await page.text();
  $("#report-dialog").showModal();
}

function changeLanguage() {
  const [typed, wasAssessed] = [new FormData($("#form")), assessed];
  switchLanguage();
  showWords();
  showModel();
  for (const control of $("#fields").querySelectorAll("[name]")) control.value = typed.get(control.name);
  if (wasAssessed) assess();
}

const instead = (action) => (event) => {
  event.preventDefault();
  action(event);
};

function take(files) {
  [file] = files;
  $("#choices-form").reset(); // a leftover kPa would turn the next file's pressures a thousand times lower
  $("#file").value = ""; // so that choosing the same file again, once mended, reads it again
  readLedger();
}

async function start() {
  showWords();
  Object.assign(catalogue, await (await call("fields")).json());
  ({ models: cards, faults } = await (await call("models")).json());
  if (cards.length === 0) throw new Error([say("no_models"), ...faults.map((fault) => fault.message)].join(" "));
  showWords();
  showModel();
}

$("#model").onchange = showModel;
$("#language").onclick = changeLanguage;
$("#report").onclick = () => card() && showReport().catch(showError);
$("#print").onclick = () => $("iframe").contentWindow.print();
$("#form").onsubmit = instead(assess);
$("#form").oninput = clearResult; // an answer must not outlive the values that it was for
$("#choices-form").onsubmit = instead(readLedger);
$("#file").onchange = (event) => take([...event.target.files]);
document.ondragover = instead(() => {});
document.ondrop = instead((event) => take(event.dataTransfer.files));
start().catch(showError);
