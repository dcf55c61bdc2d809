import { catalogue } from "../lib/place.js";
import {
  Badge,
  declarationOf,
  Empty,
  href,
  html,
  Page,
  SearchBox,
  setParams,
  withCode,
} from "../lib/ui.js";
import { Command, Effect } from "./commands/command.js";
import { runs } from "./commands/runs.js";

const Entry = ({ op, q }) =>
  html`<li>
    <a href=${href("commands", { op: op.name, q })}>
      <span class="row"
        ><span class="mono commands-verb">${op.verb}</span>
        ${op.effect === "destroys" && html`<${Effect} op=${op} />`}
        ${runs.use()[op.name]?.progress && html`<${Badge} tone="info">running<//>`}</span
      >
      <span class="muted small">${withCode(op.description[0])}</span>
    </a>
  </li>`;

function Index({ q }) {
  const words = q.toLowerCase().split(/\s+/);
  const matches = ({ verb, topic, description }) =>
    words.every((word) => `${verb} ${topic} ${description[0]}`.toLowerCase().includes(word));
  const topics = [...Map.groupBy(catalogue.get().operations.filter(matches), ({ topic }) => topic)];
  return html`<${Page} title="Commands" lead="What the command line does, as forms.">
    <${SearchBox}
      label="Find a command"
      value=${q}
      onSearch=${(q) => setParams({ q }, { replace: true })}
    />
    ${!topics.length && html`<${Empty} title="No command matches">Try another word.<//>`}
    ${topics.map(
      ([topic, ops]) =>
        html`<section class="commands-topic">
          <h2>${topic}</h2>
          <ul>
            ${ops.map((op) => html`<${Entry} op=${op} q=${q} />`)}
          </ul>
        </section>`,
    )}
  <//>`;
}

export default function Commands({ params }) {
  const op = declarationOf(params.op);
  if (!op) return html`<${Index} q=${params.q ?? params.op ?? ""} />`;
  return html`<${Command} key=${JSON.stringify(params)} op=${op} params=${params} />`;
}
