// The service's printable documents, and downloads.
import { Refusal, call, inFormat } from "../api.js";
import { $, button, fill, hint, make } from "../dom.js";
import { refresh, setup } from "../setup.js";
import { say } from "../words.js";
import { messageOf, note } from "./outcomes.js";
import { RECORD, boardOf } from "./sources.js";
import { lostBanner } from "./tiles.js";
import { Watch } from "./watch.js";

const LONGEST_SHOWN = 3e6; // characters; a longer document would freeze the page
const NOT_DOWNLOADED = ["json", "html", "csv"]; // the first two are shown, and a workbook holds the third
const ON_THIS_PAGE = `
  body { padding: 0; }
  @media screen {
    body { font-size: .95rem; max-width: 56rem; overflow-x: auto; }
    table { font-size: .85rem; }
    .wide th { min-width: 4em; } /* Chinese would shrink to one character a line */
  }`;

// It goes in the page itself, since an iframe prints cropped. A shadow root keeps the styles apart.
// The service escapes every user's text in its documents, and they hold no script.
function documentFrom(html) {
  const parsed = new DOMParser().parseFromString(html, "text/html");
  const host = make("div", "document");
  fill(
    host.attachShadow({ mode: "open" }),
    [...parsed.head.querySelectorAll("style")],
    make("style", {}, ON_THIS_PAGE),
    parsed.body,
  );
  return host;
}

function save(blob, name) {
  const href = URL.createObjectURL(blob);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const savePage = (html, name) => save(new Blob([html], { type: "text/html" }), name);

const printButton = () => button(say("print"), () => print());

let previewing = new AbortController();

export function closePreview() {
  previewing.abort();
  fill($("#preview")).hidden = true;
  $("main").hidden = false;
}

function preview(opener, actions, content) {
  const close = () => {
    closePreview();
    opener.focus();
  };
  const back = button(say("back"), close);
  fill($("#preview"), make("div", "card", make("div", "actions", back, actions), content));
  Object.assign($("#preview"), { hidden: false, onkeydown: ({ key }) => key === "Escape" && close() });
  $("main").hidden = true;
  back.focus();
}

function fixedPreview(html, name, opener) {
  const keep = button(say("save_html"), () => savePage(html, name));
  preview(opener, [printButton(), keep], documentFrom(html));
}

// A form from the record follows the board, and is fetched once more to be printed or saved.
function recordPreview(html, name, opener, { request, refusal }) {
  previewing.abort();
  const { signal } = (previewing = new AbortController());
  const content = make("div", {});
  const read = (_, polling) => call(inFormat(request, "html"), { as: "text", signal: polling });

  function changed() {
    const withdrawn = lostBanner(watch) || (refusal() && note(refusal()));
    fill(content, withdrawn || (watch.latest ? documentFrom(watch.latest) : hint(say("connecting"))));
  }

  const checked = (text, deliver) =>
    button(text, async () => {
      if ((await watch.confirm()) && !refusal()) deliver(watch.latest);
    });

  const watch = new Watch(signal, { request: boardOf(RECORD), read, changed });
  watch.restart(html);
  const keep = checked(say("save_html"), (latest) => savePage(latest, name));
  preview(opener, [checked(say("print"), () => print()), keep], content);
}

// The formats that the service's registry lists for a route, if it is a question's.
export const formatsAt = (path) =>
  setup?.questions.find(({ route }) => [route, `${route}/file`].includes(path))?.formats ?? [];

// Buttons for the result that is on screen, which `request` gave. `signal` lasts as long as it does.
// `refusal()` says why nothing may be given out now, if that is so.
export function exportsOf(request, signal, nameParts, refusal = () => false) {
  const status = make("span", { className: "fault", role: "status" });
  const fileName = (format) => `${nameParts.filter(Boolean).join("-")}.${format}`;

  signal.addEventListener("abort", closePreview);

  const fetching = (text, format, as, deliver) => {
    const element = button(text, async () => {
      if (element.classList.contains("busy")) return;
      element.classList.add("busy");
      fill(status);
      try {
        const content = await call(inFormat(request, format), { as, signal });
        await refresh(signal); // a new model or limit withdraws the result, and this file with it
        if (refusal()) throw new Refusal({ message: refusal() });
        if (!signal.aborted) deliver(content, element);
      } catch (error) {
        fill(status, messageOf(error));
      }
      element.classList.remove("busy");
    });
    return element;
  };

  const download = (format) =>
    fetching(say(`save_${format}`), format, "blob", (blob) => save(blob, fileName(format)));

  const form = (text = say("form_to_sign")) =>
    fetching(text, "html", "text", (html, opener) => {
      const show = request.path.split("/")[0] === RECORD.path ? recordPreview : fixedPreview;
      if (html.length <= LONGEST_SHOWN)
        return opener.isConnected && show(html, fileName("html"), opener, { request, refusal });
      savePage(html, fileName("html"));
      return fill(status, say("form_saved"));
    });

  const formats = formatsAt(request.path);
  const downloads = formats.filter((format) => !NOT_DOWNLOADED.includes(format));
  const actions = () =>
    make("div", "actions", downloads.map(download), formats.includes("html") && form(), status);
  return { status, fileName, download, downloads, form, actions };
}

// A document as a view's result, which can also be had in other `formats`.
export function shownDocument(html, exports, formats = exports.downloads) {
  const keep = button(say("save_html"), () => savePage(html, exports.fileName("html")));
  return [
    make("div", "actions", printButton(), keep, formats.map(exports.download), exports.status),
    documentFrom(html),
  ];
}
