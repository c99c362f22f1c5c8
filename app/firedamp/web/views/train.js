// Training a model on the record or on ledgers. A new version serves only once it is activated.
import { call } from "../api.js";
import { button, fill, folded, hint, make, select } from "../dom.js";
import { recall, remember } from "../memory.js";
import { labelled, receipt } from "../parts/dialog.js";
import { Files } from "../parts/files.js";
import { panel } from "../parts/panel.js";
import { wholeView } from "../parts/record_view.js";
import { refusal } from "../parts/review.js";
import { jobPanel } from "../parts/training_job.js";
import { Upload } from "../parts/upload.js";
import { activateDialog, reportButton, versionList } from "../parts/versions.js";
import { setup } from "../setup.js";
import { label, say, valueOf } from "../words.js";

const [MEMORY, DEFAULT_NAME] = ["training", "default"];
const SOURCES = ["record", "files", "both"];

const files = new Files({ prompt: "pick_training", several: true });
const upload = new Upload(files);

const tasks = () => setup.questions.flatMap(({ route }) => route.match(/^predict\/(.+)/)?.[1] ?? []);

function settings(changed) {
  const before = recall(MEMORY, {});
  const list = (name, options) => select(options, before[name], { name });
  const text = (name, more) =>
    make("input", { name, value: before[name] ?? "", autocomplete: "off", ...more });
  const boxes = {
    task: list(
      "task",
      tasks().map((task) => [task, label("task", task)]),
    ),
    source: list(
      "source",
      SOURCES.map((source) => [source, say(`train_on_${source}`)]),
    ),
    sampling: list("sampling", [
      ["", say("sampling_as_stated")],
      ...["underground", "core"].map((each) => [each, valueOf(each)]),
    ]),
    name: text("name", { list: "model-names", placeholder: valueOf(DEFAULT_NAME) }),
    where: text("where"),
    factors: text("factors"),
    positive: text("positive"),
  };
  const values = () =>
    Object.fromEntries(Object.entries(boxes).map(([key, { value }]) => [key, value.trim()]));
  const box = (key) => labelled(say(`train_${key}`), boxes[key], say(`train_${key}_help`));
  const [more, positive] = [["name", "where", "factors"], box("positive")];
  const showPositive = () =>
    (positive.hidden = boxes.task.value !== "outburst" || boxes.source.value === "record");
  const onchange = ({ target }) => {
    remember(MEMORY, values());
    showPositive();
    changed(target.name);
  };
  showPositive();
  const element = make(
    "div",
    { onchange },
    make("div", "box-grid", ["task", "source", "sampling"].map(box), positive),
    Object.assign(folded(say("train_more"), make("div", "box-grid", more.map(box))), {
      open: more.some((key) => before[key]),
    }),
    make(
      "datalist",
      { id: "model-names" },
      setup.names.map((name) => new Option(valueOf(name), name)),
    ),
  );

  function options() {
    const { source, sampling, where, factors } = values();
    const stated = {
      sampling,
      factors,
      positive: !positive.hidden && values().positive,
      from_record: source === "both",
    };
    const conditions = where.split(/[;；]/).map((each) => ["where", each.trim()]);
    return [...Object.entries(stated), ...conditions].filter(([, value]) => value);
  }

  const model = () => ({ task: boxes.task.value, name: values().name || DEFAULT_NAME });
  return { element, options, model, usesFiles: () => boxes.source.value !== "record", source: boxes.source };
}

function workbench(lifetime, jobs) {
  const [versions, inRecord, inFiles] = [panel(lifetime), make("div", {}), make("div", "stack")];
  versions.element.id = "versions";
  const listVersions = () => versions.run((signal) => versionList(form.model(), lifetime, signal, done.show));
  const done = receipt(() => {
    job.clear(); // its comparison was with the version that was active then
    listVersions();
  });
  const job = jobPanel(lifetime, {
    actions: (ended) => [
      button(say("activate_open"), () => activateDialog(lifetime, ended, done.show), {
        className: ended.objections.length > 0 ? "" : "primary",
      }),
      reportButton(lifetime, ended),
    ],
    ended: listVersions,
  });
  let current = new AbortController();
  lifetime.addEventListener("abort", () => current.abort());

  function starter(request) {
    const status = make("div", {});
    async function start() {
      fill(status);
      fill(done.element);
      try {
        job.follow(await call({ ...request, method: "POST", query: [...request.query, ...form.options()] }));
        job.element.focus();
      } catch (error) {
        fill(status, refusal(error));
      }
    }
    const press = button(say("train_start"), start, { id: "start-training", className: "primary" });
    return [make("div", "actions", press, hint(say("train_is_harmless"))), status];
  }

  function showSource() {
    current.abort();
    current = new AbortController();
    const [offer, usesFiles] = [form.model(), form.usesFiles()];
    const route = `train/${offer.task}`;
    const answer = async (request) => starter(request);
    fill(inRecord, !usesFiles && starter({ path: route, query: [["model", offer.name]] }));
    fill(
      inFiles,
      usesFiles &&
        upload.build({ route, inspection: "record/points/inspect", offer, lifetime: current.signal, answer }),
    );
  }

  const form = settings((key) => {
    if (["task", "name", "source"].includes(key)) showSource();
    if (["task", "name"].includes(key)) listVersions();
  });
  const onDrop = () => {
    if (form.usesFiles()) return;
    form.source.value = "files";
    form.source.dispatchEvent(new Event("change", { bubbles: true }));
  };
  files.addEventListener("change", onDrop, { signal: lifetime });
  showSource();
  listVersions();

  // The last training is still there after a reload, until its version serves.
  const [last] = jobs;
  const serves = ({ version }) => setup.offers.some(({ model }) => model?.version === version);
  const isCurrent = ({ task, name, comparison }) => {
    const { model } = setup.offers.find((offer) => offer.task === task && offer.name === name) ?? {};
    return (model && !model.demo ? model.version : undefined) === comparison?.active_version;
  };
  if (last && (last.status !== "succeeded" || (isCurrent(last) && !serves(last)))) job.follow(last);

  return [
    make("div", "card", form.element, inRecord),
    inFiles,
    job.element,
    done.element,
    make("div", "card", versions.element),
  ];
}

function build(_, lifetime) {
  const whole = wholeView(lifetime);
  whole.run(async (signal) => workbench(signal, (await call({ path: "train/jobs" }, { signal })).jobs));
  return whole.element;
}

export const train = { role: "engineer", live: true, files, build };
