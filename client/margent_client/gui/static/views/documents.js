// #/documents?file=&of=&node=&line= opens a file of a project: at that section if it is still there,
// or else at that line. Either file or node is enough. ?q= filters the tree.
import {
  Elsewhere,
  Empty,
  href,
  html,
  Loaded,
  Page,
  plural,
  SearchBox,
  setParams,
  useOperation,
  usePlace,
} from "../lib/ui.js";
import { Reader } from "./documents/reader.js";
import { Tree } from "./documents/tree.js";

const MOST_DOCUMENTS = 100_000;

const NoneYet = () =>
  html`<${Empty} title="No documents are indexed" command="margent index-docs docs">
    <a href=${href("commands", { op: "index-docs" })}>Index a folder</a> of Markdown,
    reStructuredText, HTML, notebooks or PDFs, and Margent keeps it current.
    <${Elsewhere} of="documents" />
  <//>`;

const NoneOpen = ({ total }) =>
  html`<${Empty} title="Choose one of ${plural(total, "document")}">
    To look inside all of them at once, use <a href=${href("search")}>Search</a>.
  <//>`;

export default function Documents({ params: { node, file, of, line, q } }) {
  const project = usePlace().project?.id;
  const listed = useOperation("docs.list", { project, limit: MOST_DOCUMENTS });
  const wanted = file ?? node;
  const read = useOperation("docs.read", wanted ? { node: wanted, project: of ?? project } : null);
  const library = ({ total, documents }) =>
    html`<div class="docs-layout ${wanted ? "is-reading" : ""}">
      <nav class="docs-shelf stack" aria-label="Documents">
        <${SearchBox}
          label="Filter by title or path"
          value=${q}
          onSearch=${(q) => setParams({ q }, { replace: true })}
        />
        <${Tree} documents=${documents} q=${q} current=${read.data?.document.id} />
      </nav>
      <div class="docs-desk stack">
        ${
          wanted
            ? html`<a class="docs-back small" href=${href("documents", { q })}>← All documents</a>
                <${Loaded} of=${read}>
                  ${(data) => html`<${Reader} key=${data.document.id} read=${data} node=${node} file=${file} line=${+line} />`}
                <//>`
            : html`<${NoneOpen} total=${total} />`
        }
      </div>
    </div>`;
  return html`<${Page} title="Documents" lead="As your agents read them, with secrets removed.">
    <${Loaded} of=${listed}
      >${(data) => (data.total || wanted ? library(data) : html`<${NoneYet} />`)}<//
    >
  <//>`;
}
