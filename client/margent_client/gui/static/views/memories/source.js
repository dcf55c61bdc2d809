import { html, loadStyle, useOperation } from "../../lib/ui.js";

await loadStyle("views/memories/source.css");

const Line = ({ number, text, is_successor }) =>
  html`<span class="muted">${number}</span
    >${is_successor ? html`<mark>${text}</mark>` : html`<span>${text}</span>`}`;

/** The lines that now stand where a stale memory's stood. */
export function SourceNow({ memory: { id, project, source } }) {
  const lines = useOperation("show", { id }, { project }).data?.source_lines;
  if (!lines?.length) return null;
  return html`<figure class="memory-source small">
    <figcaption class="muted"><span class="mono">${source}</span> now reads</figcaption>
    <div class="mono">${lines.map((line) => html`<${Line} ...${line} />`)}</div>
  </figure>`;
}
