import { Markdown, referencesIn } from "../../lib/markdown.js";
import { Badge, href, html, setParams, Time, useEffect, useMemo, useRef } from "../../lib/ui.js";
import { sectionAt } from "./address.js";
import { Prose } from "./prose-view.js";

const MARKDOWN_FORMATS = ["Markdown", "MDX", "notebook"];
const LINK_DEFINITION = /^ {0,3}\[[^\]\n]+\]: +\S.*$/gm;
const CONTENTS_FROM = 4;

/** The index holds a target unquoted and without its query, and a label in small letters. */
function linkIn({ links }, target, addressOf) {
  const plain = target.replace(/\?[^#]*/, "");
  const known = Object.keys(links).find(
    (key) => [key, encodeURI(key)].includes(plain) || key === plain.toLowerCase(),
  );
  return known === undefined ? null : addressOf(links[known]);
}

function Part({ section, addressOf, isMarkdown, references, hasHeading, isSought }) {
  const element = useRef();
  useEffect(() => {
    if (!isSought) return;
    element.current.focus({ preventScroll: true });
    element.current.scrollIntoView();
  }, [isSought]);
  const Heading = `h${Math.min(Math.max(section.trail.length + 1, 3), 6)}`;
  const resolveLink = (target) => linkIn(section, target, addressOf);
  return html`<section
    class="docs-part"
    ref=${element}
    tabindex="-1"
    aria-current=${isSought ? "location" : undefined}
  >
    ${hasHeading && html`<${Heading}><a href=${addressOf(section)}>${section.trail.at(-1)}</a><//>`}
    ${
      isMarkdown
        ? html`<${Markdown} text=${section.text} references=${references} resolveLink=${resolveLink} />`
        : html`<${Prose} text=${section.text} resolveLink=${resolveLink} />`
    }
  </section>`;
}

const Contents = ({ sections, addressOf }) =>
  html`<details class="docs-contents small">
    <summary>Contents</summary>
    <ul>
      ${sections.map(
        ({ trail, ...section }) =>
          html`<li style=${{ paddingLeft: `${Math.max(trail.length - 2, 0)}rem` }}>
            <a href=${addressOf(section)}>${trail.at(-1)}</a>
          </li>`,
      )}
    </ul>
  </details>`;

const LinkedFrom = ({ ends, addressOf }) =>
  html`<footer class="stack tight small">
    <h3>Linked from</h3>
    <ul>
      ${ends.map(
        ({ trail, ...end }) =>
          html`<li>
            <a href=${addressOf(end)}>${trail[0] ?? end.file}</a>${" "}
            <span class="muted">${end.file}</span>
          </li>`,
      )}
    </ul>
  </footer>`;

export function Reader({ read, node, file, line }) {
  const { document, format, updated, linked_from } = read;
  const sections = useMemo(
    () => read.sections.map((section) => ({ ...section, node: section.id, file: document.file })),
    [read],
  );
  const addressOf = (end) => href("documents", sectionAt(end, document.project_id));
  const isMarkdown = MARKDOWN_FORMATS.includes(format);
  const named = sections.find(({ id }) => id === node && id !== document.id);
  const isAtLine = node !== document.id && (!file || file === document.file);
  const sought = named ?? sections.findLast((section) => isAtLine && section.line <= line);
  useEffect(() => {
    if (named && !file) setParams(sectionAt(named, document.project_id), { replace: true });
  }, [named, file]);
  const titled = sections.find((section) => section.trail.at(-1) === document.title);
  const hasHeading = (section) => section.trail.length > 0 && section !== titled;
  const headed = sections.filter(hasHeading);
  // A link's definition may stand in any section.
  const references = useMemo(
    () => referencesIn(sections.flatMap(({ text }) => text.match(LINK_DEFINITION) ?? []).join("\n\n")),
    [sections],
  );
  useEffect(() => {
    if (!sought) scrollTo(0, 0);
  }, [node]);
  return html`<article class="docs-page card stack">
    <header class="stack tight">
      <h2>${document.title}</h2>
      <p class="row muted small">
        <span class="mono">${document.file ?? "Added by hand"}</span>
        <${Badge}>${format}<//>
        <span>Indexed <${Time} at=${updated} /></span>
        <a href=${href("graphs", { tab: "concepts", document: document.id })}>Its concepts</a>
      </p>
    </header>
    ${headed.length >= CONTENTS_FROM && html`<${Contents} sections=${headed} addressOf=${addressOf} />`}
    ${sections.map(
      (section) =>
        html`<${Part}
          key=${section.id}
          section=${section}
          addressOf=${addressOf}
          isMarkdown=${isMarkdown}
          references=${references}
          hasHeading=${hasHeading(section)}
          isSought=${section === sought}
        />`,
    )}
    ${linked_from.length > 0 && html`<${LinkedFrom} ends=${linked_from} addressOf=${addressOf} />`}
  </article>`;
}
