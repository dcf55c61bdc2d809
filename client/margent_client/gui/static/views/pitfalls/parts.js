// What several views show of a pitfall.
import { html, plural, usePlace } from "../../lib/ui.js";

/** Names a row's project after a dot, where it could be another. */
export function ProjectName({ id }) {
  const { projects } = usePlace();
  const own = projects.length > 1 && projects.find((project) => project.id === id);
  return own ? ` · ${own.name}` : null;
}

export function tally({ told, recurred }) {
  if (!told) return "Not told lately";
  const outcome = recurred ? `recurred ${plural(recurred, "time")}` : "did not recur";
  return `Told ${plural(told, "time")}, ${outcome}`;
}

/** The daemon marks code with as many backticks as it takes. */
export const withSpans = (text) =>
  text
    .split(/(`+) ?(.+?) ?\1(?!`)/)
    .map((part, at) => [part, null, html`<code>${part}</code>`][at % 3]);
