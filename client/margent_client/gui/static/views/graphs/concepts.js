// Concepts, documents, and the bridges between them.
import {
  Elsewhere,
  Empty,
  href,
  html,
  Loaded,
  navigate,
  number,
  setParams,
  useCallback,
  useOperation,
} from "../../lib/ui.js";
import { Canvas } from "./canvas.js";
import { ConceptList } from "./concept-list.js";
import { drawingOf } from "./concept-model.js";
import { FocusBox } from "./focus.js";

const [USUAL_LIMIT, WIDEST_LIMIT] = [16, 60];

const LEGEND = {
  concept: "Concept: larger is more salient",
  document: "Document",
  link: "Link",
  bridge: "Bridge: thicker is stronger",
  faded: "Fading through disuse",
  learnt: "Formed by itself",
};

const SUGGEST = {
  op: "concepts.search",
  fields: (text) => ({ text }),
  options: ({ concepts }) => concepts.map((concept) => concept.name),
};

const NoneYet = () =>
  html`<${Empty} title="No concepts yet" command='margent concepts add "payment gateway"'>
    Margent learns them from your conversations, and bridges to documents form as pulses find the
    two together. You can also <a href=${href("commands", { op: "concepts.add" })}>add one now</a>.
    <${Elsewhere} of="concepts" />
  <//>`;

const NoBridges = ({ node }) =>
  html`<${Empty} title="No bridge leads to this document">
    Bridges form as pulses find a concept and a document together. You can also${" "}
    <a href=${href("commands", { op: "bridges.add", node })}>add one now</a>.
  <//>`;

function Neighbourhood({ map, chosen, canWiden }) {
  const draw = useCallback((width) => drawingOf(map, width), [JSON.stringify(map)]);
  const choose = (chosen) => setParams({ chosen }, { replace: true });
  return html`<div class="graph-layout">
      <${Canvas}
        draw=${draw}
        legend=${LEGEND}
        description="Concepts, documents and bridges. The list that follows holds the same."
        chosen=${chosen}
        onChoose=${(node) => choose(node?.id)}
      />
      <${ConceptList} map=${map} chosen=${chosen} onChoose=${choose} />
    </div>
    <p class="row muted small">
      An unused bridge loses half its strength every ${map.half_life_days} days.
      ${map.left_out > 0 && ` ${number(map.left_out)} more concepts and bridges are left out.`}
      ${
        map.left_out > 0 &&
        canWiden &&
        html`<button class="small" onClick=${() => setParams({ wide: 1 })}>Show more</button>`
      }
    </p>`;
}

export function Concepts({ params: { concept, document, chosen, wide } }) {
  const limit = wide ? WIDEST_LIMIT : USUAL_LIMIT;
  const around = useOperation("bridges.map", { concept, document, limit });
  return html`<${FocusBox}
      label="A concept to start from"
      value=${concept}
      suggest=${SUGGEST}
      onFocus=${(concept) => navigate("graphs", { tab: "concepts", concept })}
    />
    <${Loaded} of=${around}>
      ${(map) =>
        map.concepts.length
          ? html`<${Neighbourhood} map=${map} chosen=${chosen} canWiden=${!wide} />`
          : html`<${document ? NoBridges : NoneYet} node=${document} />`}
    <//>`;
}
