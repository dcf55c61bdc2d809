// Stored text is untrusted: HTML stays text, images are named but not fetched, and only web and
// mail links are links.
import MarkdownIt from "../vendor/markdown-it.js";
import { html, useMemo } from "./preact.js";

const SAFE_LINK = /^(https?:\/\/|mailto:)/i;
const parser = new MarkdownIt({ html: false, linkify: false });
const { rules } = parser.renderer;
const { escapeHtml } = parser.utils;

rules.image = (tokens, at) =>
  `<span class="muted">[image: ${escapeHtml(tokens[at].content)}]</span>`;

rules.link_open = (tokens, at, _, { resolveLink }) => {
  const target = tokens[at].attrGet("href");
  if (SAFE_LINK.test(target)) {
    return `<a href="${escapeHtml(target)}" target="_blank" rel="noopener noreferrer">`;
  }
  const inside = resolveLink?.(target);
  return inside?.startsWith("#/") ? `<a href="${escapeHtml(inside)}">` : "<a>";
};

// A table that is wider than the page scrolls by itself, by keyboard too.
rules.table_open = () => '<div class="scroller" tabindex="0"><table>';
rules.table_close = () => "</table></div>";

parser.core.ruler.push("fit_the_page", ({ tokens }) => {
  for (const token of tokens) {
    // Alignment comes as an inline style, which the page's policy forbids.
    const alignment = token.attrGet("style")?.replace("text-align:", "align-");
    if (alignment) token.attrs = [["class", alignment]];
    if (token.type.startsWith("heading_")) token.tag = `h${Math.min(+token.tag[1] + 1, 6)}`;
  }
});

/** The link definitions of a text whose parts are rendered apart. */
export function referencesIn(text) {
  const found = {};
  parser.parse(text, found);
  return found.references;
}

/** `resolveLink(target)` may turn a relative link into an address of this page. */
export function Markdown({ text, resolveLink, references }) {
  const __html = useMemo(() => parser.render(text ?? "", { resolveLink, references }), [text]);
  return html`<div class="prose" dangerouslySetInnerHTML=${{ __html }}></div>`;
}
