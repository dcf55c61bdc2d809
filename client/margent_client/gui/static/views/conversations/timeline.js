import {
  Badge,
  Elsewhere,
  Empty,
  href,
  html,
  Loaded,
  Page,
  Pager,
  plural,
  SearchBox,
  setParams,
  useOperation,
  usePlace,
} from "../../lib/ui.js";
import { Excerpt, patternOf } from "../search/excerpt.js";
import { clockOf, dayOf, daysOf, hostOf, spansDays, titleOf } from "./wording.js";

const PAGE_SIZE = 30;

const factsOf = (session) => [
  hostOf(session),
  session.branch,
  plural(session.messages, "message"),
  spansDays(session) && daysOf(session),
];

function Preview({ session: { match, title, opening }, q }) {
  if (!match) return title && opening && html`<p class="talk-opening muted">${opening}</p>`;
  return html`<p class="muted text"><${Excerpt} text=${match.text} pattern=${patternOf(q)} /></p>`;
}

const Entry = ({ session, q }) =>
  html`<li>
    <time class="muted small" datetime=${session.ended}>${clockOf(session.ended)}</time>
    <div class="stack tight">
      <a
        class="talk-title"
        href=${href("conversations", { session: session.id, uuid: session.match?.uuid })}
        >${titleOf(session)}</a
      >
      <${Preview} session=${session} q=${q} />
      <p class="row muted small">
        ${session.project && html`<${Badge}>${session.project}<//>`}
        ${factsOf(session).filter(Boolean).join(" · ")}
      </p>
    </div>
  </li>`;

const Days = ({ sessions, q }) =>
  [...Map.groupBy(sessions, (session) => dayOf(session.ended))].map(
    ([day, own]) =>
      html`<section class="talk-day" key=${day}>
        <h2>${day}</h2>
        <ol>
          ${own.map((session) => html`<${Entry} key=${session.id} session=${session} q=${q} />`)}
        </ol>
      </section>`,
  );

const NoMatch = ({ q }) =>
  html`<${Empty} title="No conversation has those words">
    <a href=${href("search", { q })}>Search everything</a> also finds other ways of putting it.
  <//>`;

const NoneYet = () =>
  html`<${Empty} title="No conversations yet" command="margent index-chat">
    New sessions appear here once the hooks are installed. To bring in earlier ones,${" "}
    <a href=${href("commands", { op: "index-chat" })}>read your hosts' transcripts</a>.
    <${Elsewhere} of="conversations" />
  <//>`;

export function Timeline({ q, page }) {
  const { project } = usePlace();
  const match = q?.trim() || null;
  const found = useOperation("chat.sessions", {
    match,
    project: project?.id,
    page,
    page_size: PAGE_SIZE,
  });
  const turnTo = (page) => setParams({ page });
  return html`<${Page} title="Conversations" lead="What was said, and what Margent added.">
    <${SearchBox}
      label="Find conversations by their words"
      value=${q}
      onSearch=${(q) => setParams({ q, page: null }, { replace: true })}
    />
    <${Loaded} of=${found}>
      ${({ total, sessions }) =>
        total
          ? html`<${Days} sessions=${sessions} q=${q ?? ""} />
              <${Pager} page=${page} size=${PAGE_SIZE} total=${total} onPage=${turnTo} />`
          : html`<${match ? NoMatch : NoneYet} q=${q} />`}
    <//>
  <//>`;
}
