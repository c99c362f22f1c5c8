// The service's printable documents, and downloads.
import { call, inFormat } from "../api.js";
import { $, button, fill, make } from "../dom.js";
import { refresh, setup } from "../setup.js";
import { say } from "../words.js";
import { messageOf } from "./outcomes.js";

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

export function closePreview() {
  fill($("#preview")).hidden = true;
  $("main").hidden = false;
}

function preview(html, name, opener) {
  const close = () => {
    closePreview();
    opener.focus();
  };
  const back = button(say("back"), close);
  const keep = button(say("save_html"), () => savePage(html, name));
  fill(
    $("#preview"),
    make("div", "card", make("div", "actions", back, printButton(), keep), documentFrom(html)),
  );
  Object.assign($("#preview"), { hidden: false, onkeydown: ({ key }) => key === "Escape" && close() });
  $("main").hidden = true;
  back.focus();
}

// The formats that the service's registry lists for a route, if it is a question's.
export const formatsAt = (path) =>
  setup?.questions.find(({ route }) => [route, `${route}/file`].includes(path))?.formats ?? [];

// Buttons for the result that is on screen, which `request` gave. `signal` lasts as long as it does.
export function exportsOf(request, signal, nameParts) {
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
      if (html.length <= LONGEST_SHOWN) return opener.isConnected && preview(html, fileName("html"), opener);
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
