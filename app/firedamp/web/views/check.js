// A model against new measurements.
import { call, inFormat } from "../api.js";
import { anyModel } from "../chooser.js";
import { checkbox, make } from "../dom.js";
import { exportsOf, shownDocument } from "../parts/documents.js";
import { Files } from "../parts/files.js";
import { modelLine } from "../parts/outcomes.js";
import { Upload } from "../parts/upload.js";
import { label, say, valueOf } from "../words.js";

const upload = new Upload(new Files({ prompt: "pick_measured" }));

function build(offer, lifetime) {
  const active = offer.model.version;
  const [others, compared] = [offer.versions.filter((version) => version !== active), new Set()];

  function versions(_, changed) {
    const box = (version, at) =>
      checkbox(
        version,
        compared.has(version),
        (ticked) => changed(() => (ticked ? compared.add(version) : compared.delete(version))),
        { id: `version-${at}` },
      );
    return (
      others.length > 0 &&
      make("fieldset", "checks", make("legend", {}, say("compare_versions")), others.map(box))
    );
  }

  async function answer(request, signal) {
    const named = compared.size > 0 ? [active, ...compared].map((version) => ["version", version]) : [];
    const asked = { ...request, query: [...request.query, ...named] };
    const html = await call(inFormat(asked, "html"), { as: "text", signal });
    const exports = exportsOf(asked, signal, [
      upload.stem,
      say("view_check"),
      label("task", offer.task),
      valueOf(offer.name),
    ]);
    return [shownDocument(html, exports), modelLine(offer.model)];
  }

  return upload.build({ route: `check/${offer.task}`, offer, lifetime, answer, more: versions });
}

export const check = { offers: anyModel, files: upload, build };
