// How each source's results read, and where they lead.
import { Badge, href, html, Time } from "../../lib/ui.js";
import { speakerOf, titleOf as nameOf } from "../conversations/wording.js";
import { sectionAt } from "../documents/address.js";
import { isUntitled, Marks } from "../memories/parts.js";

const ORIGINS = { learnt: "learnt by Margent", agent: "added by an agent" };

/** Less the fences, table rules and emphasis that would clutter a line of text. */
const withoutMarkdown = (text) =>
  text.replace(/^(```.*|[|: -]{3,})$|^\||\|$|\*\*/gm, "").replaceAll(" | ", " · ");

const placeOf = ({ file, line }) =>
  html`<span class="mono">${file ? `${file}:${line}` : "added note"}</span>`;
const headingOf = ({ trail, file }) => trail.join(" › ") || file || "Note";

/** By source: a title, and what turns an item into `{view, params, title, text, note}`. */
const SOURCES = {
  memories: [
    "Memories",
    (memory) => ({
      view: "memories",
      params: { id: memory.id },
      title: memory.term,
      text: isUntitled(memory) ? null : memory.value,
      note: html`<${Marks} memory=${memory} /><${Time} at=${memory.updated} />`,
    }),
  ],
  docs: [
    "Documents",
    (passage) => ({
      view: "documents",
      params: sectionAt(passage, passage.project_id),
      title: headingOf(passage),
      text: withoutMarkdown(passage.text),
      note: placeOf(passage),
    }),
  ],
  chats: [
    "Conversations",
    (hit, finding) => ({
      view: "conversations",
      params: { session: hit.session, uuid: hit.uuid },
      title: nameOf(finding),
      text: withoutMarkdown(hit.text),
      note: html`<span>${speakerOf(hit)}, <${Time} at=${hit.at} /></span>`,
    }),
  ],
  code: [
    "Code",
    (defined) => ({
      view: "graphs",
      params: { target: `${defined.file}::${defined.name}` },
      title: defined.name,
      text: defined.signature,
      isCode: true,
      note: html`<${Badge}>${defined.kind}<//>${placeOf(defined)}`,
    }),
  ],
  concepts: [
    "Concepts",
    ({ name, description, origin }) => ({
      view: "graphs",
      params: { tab: "concepts", concept: name },
      title: name,
      text: description,
      note: html`<span>${ORIGINS[origin] ?? "added by a person"}</span>`,
    }),
  ],
};

export const titleOf = (source) => (Object.hasOwn(SOURCES, source) ? SOURCES[source][0] : source);

function resultOf(finding) {
  const { source, item, instance, project, project_id } = finding;
  if (!Object.hasOwn(SOURCES, source)) return { text: item.text };
  const { view, params, note, ...result } = SOURCES[source][1](item, finding);
  const home = [...new Set([instance, project ?? instance])].join(" › ");
  return {
    ...result,
    to: href(view, { instance, project: project_id, ...params }),
    note: html`<${Badge} tone="info" title="Where it is kept">${home}<//>${note}`,
  };
}

/** The sources that found something, as `{source, results}`. */
export const groupsOf = ({ findings }) =>
  [...Map.groupBy(findings, ({ source }) => source)].map(([source, own]) => ({
    source,
    results: own.map(resultOf),
  }));
