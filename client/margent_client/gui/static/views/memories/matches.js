import { html, number, plural, useOperation, useSettled } from "../../lib/ui.js";

const SHOWN = 6;

function Found({ project, total, files }) {
  if (!total) return html`<p>No file in ${project} matches yet.</p>`;
  return html`<p>${plural(total, "file matches", "files match")} in ${project}</p>
    <ul class="mono">
      ${files.map((file) => html`<li>${file}</li>`)}
    </ul>
    ${total > files.length && html`<p>and ${number(total - files.length)} more</p>`}`;
}

/** The files that some globs cover, kept up while they are typed. */
export function Matches({ globs, project }) {
  const paths = JSON.parse(useSettled(JSON.stringify(globs)));
  const asked = paths.length ? { paths, limit: SHOWN } : null;
  const { data, error } = useOperation("glob", asked, { project, once: true });
  const tone = error || data?.total === 0 ? "warn" : "";
  return html`<div class="memory-matches small ${tone}" aria-live="polite">
    ${error ? html`<p>${error.message}</p>` : data && html`<${Found} ...${data} />`}
  </div>`;
}
