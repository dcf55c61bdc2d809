// The impact graph as lists, and what else a change concerns.
import { Badge, href, html, number, useState } from "../../lib/ui.js";
import { RINGS } from "./impact-model.js";
import { breakable, Row } from "./row.js";

const MORE_AT_A_TIME = 100;

function Capped({ items, first, children: shown }) {
  const [count, setCount] = useState(first);
  const left = items.length - count;
  return html`<ul class="graph-items">
    ${items.slice(0, count).map((item) => html`<li>${shown(item)}</li>`)}
    ${
      left > 0 &&
      html`<li>
        <button class="quiet small" onClick=${() => setCount(count + MORE_AT_A_TIME)}>
          Show more (${number(left)} left)
        </button>
      </li>`
    }
  </ul>`;
}

const fileLink = ({ file, project }) =>
  html`<a href=${href("graphs", { target: file, in: project })}>${breakable(file)}</a>`;

const remarked = (head, remark) => html`${head}<span class="muted">${remark}</span>`;

const dependent = (each) =>
  remarked(fileLink(each), `line ${each.line}${each.depth > 1 ? `, through ${each.via}` : ""}`);

const Group = ({ group: { id, label, files }, ...choice }) =>
  html`<${Row}
    id=${id}
    name=${label}
    mark=${files.length > 1 && html`<${Badge}>${number(files.length)}<//>`}
    ...${choice}
  >
    <${Capped} items=${files} first=${30}>${dependent}<//>
  <//>`;

export const Groups = ({ groups, chosen, onChoose }) =>
  html`<div class="graph-side">
    ${[...Map.groupBy(groups, (group) => group.ring)].map(
      ([ring, own]) =>
        html`<h2>${RINGS[ring]}</h2>
          <ul>
            ${own.map(
              (group) =>
                html`<${Group}
                  key=${group.id}
                  group=${group}
                  chosen=${chosen}
                  onChoose=${onChoose}
                />`,
            )}
          </ul>`,
    )}
  </div>`;

const mention = ({ file, line, text }) => remarked(`${file}:${line}`, text);

const RELATED = {
  places: ["Named in", mention],
  tests: ["Tests to run", (test) => remarked(fileLink(test), test.reason)],
  co_changes: [
    "Usually changes with it",
    (each) => remarked(fileLink(each), `${each.together} of the last ${each.changes} changes`),
  ],
  commits: [
    "Last commits to its lines",
    ({ id, date, subject }) => remarked(subject, `${date}, ${id.slice(0, 8)}`),
  ],
  memories: [
    "Memories",
    ({ id, term, value }) => remarked(html`<a href=${href("memories", { id })}>${term}</a>`, value),
  ],
  conversations: [
    "Conversations",
    ({ session, uuid, at, text }) =>
      remarked(
        html`<a href=${href("conversations", { session, uuid })}>${at.slice(0, 10)}</a>`,
        text,
      ),
  ],
  mentions: ["Mentioned in text", mention],
};

export const Related = ({ reach }) =>
  html`<div class="grid graph-related">
    ${Object.entries(RELATED)
      .filter(([name]) => reach[name].length)
      .map(
        ([name, [title, shown]]) =>
          html`<section class="card stack">
            <h2>${title} <${Badge}>${number(reach[name].length)}<//></h2>
            <${Capped} items=${reach[name]} first=${6}>${shown}<//>
          </section>`,
      )}
  </div>`;
