// One conversation, from its digest to its full text.
import {
  Empty,
  href,
  html,
  Loaded,
  Page,
  Pager,
  plural,
  Section,
  setParams,
  Tabs,
  useEffect,
  useOperation,
} from "../../lib/ui.js";
import { useRemembering } from "./remembering.js";
import { Notes, Turn } from "./turn.js";
import { clockOf, dayOf, hostOf, speakerOf, titleOf } from "./wording.js";

const PAGE_SIZE = 100;
const TITLE_CHARS = 90;

const Quotes = ({ quotes, kind, remember }) =>
  html`<ul class="list talk-quotes">
    ${quotes.map(
      (quote) =>
        html`<li class="stack tight">
          <p class="text">${quote.text}</p>
          <div class="row small">
            <span class="muted grow">${speakerOf(quote)} · ${clockOf(quote.at)}</span>
            <a href=${href("conversations", { session: quote.session, uuid: quote.uuid })}
              >Read in context</a
            >
            <button class="small" onClick=${() => remember({ ...quote, as: kind })}>
              Remember
            </button>
          </div>
        </li>`,
    )}
  </ul>`;

function Digest({ session, remember }) {
  const digest = useOperation("digest", { session });
  const decided = useOperation("decisions", { session, limit: 50 });
  const listed = (quotes, kind, none) =>
    quotes.length
      ? html`<${Quotes} quotes=${quotes} kind=${kind} remember=${remember} />`
      : html`<p class="muted">${none}</p>`;
  return html`<${Section} title="In its own words">
      <${Loaded} of=${digest}
        >${({ sentences }) => listed(sentences, "fact", "Too little was said to sum up.")}<//
      >
    <//>
    <${Section} title="Decisions">
      <${Loaded} of=${decided}
        >${({ decisions }) => listed(decisions, "decision", "No sentence states a decision.")}<//
      >
    <//>`;
}

function Turns({ read, show, uuid, call, remember }) {
  const { session, turns, unplaced, page, total } = read;
  const sought = turns.find((turn) => (call ? turn.call === call : uuid && turn.uuid.startsWith(uuid)));
  const turnTo = (page) => setParams({ page, show, uuid: null, call: null });
  if (!turns.length && !unplaced.length) {
    return html`<${Empty} title="No injections on record">
      Margent added nothing here, or the session is over 45 days old or ran without the hooks.
      The${" "}
      <a href=${href("overview")}>overview</a> shows whether they are installed.
    <//>`;
  }
  const pager = html`<${Pager} page=${page} size=${PAGE_SIZE} total=${total} onPage=${turnTo} />`;
  return html`${page > 1 && pager}
    <ol class="talk-turns">
      ${turns.map(
        (turn) =>
          html`<${Turn}
            key=${`${turn.uuid} ${turn.part}`}
            turn=${turn}
            session=${session.id}
            isSought=${turn === sought}
            remember=${remember}
          />`,
      )}
      ${
        unplaced.length > 0 &&
        html`<li class="talk-turn">
          <p class="talk-said muted small">At turns that were erased, or are not read in yet</p>
          <${Notes} injections=${unplaced} />
        </li>`
      }
    </ol>
    ${pager}`;
}

function Heading({ read, children }) {
  const { session, injections, tokens } = read;
  const title = titleOf(session);
  const facts = [
    dayOf(session.started),
    session.project,
    session.branch,
    hostOf(session),
    injections && `${plural(tokens, "token")} injected`,
  ];
  return html`<${Page}
    title=${title.length > TITLE_CHARS ? `${title.slice(0, TITLE_CHARS)}…` : title}
    lead=${facts.filter(Boolean).join(" · ")}
    >${children}<//
  >`;
}

export function Reader({ session, uuid, call, page, show = uuid || call ? "full" : "digest" }) {
  const injected = show === "injected";
  const page_size = show === "digest" ? 1 : PAGE_SIZE;
  const answer = useOperation("chat.turns", {
    session: uuid ?? session,
    page,
    page_size,
    injected,
    call,
  });
  const [remember, note] = useRemembering(answer.data?.session);
  useEffect(() => scrollTo(0, 0), []);
  const back = html`<a class="talk-back small" href=${href("conversations")}
    >← All conversations</a
  >`;
  const read = answer.data;
  if (!read) return html`${back}<${Page} title="Conversation"><${Loaded} of=${answer} /><//>`;

  const { id, messages } = read.session;
  const tab = (name, label, count) => ({
    label,
    count,
    current: show === name,
    href: href("conversations", { session: id, show: name }),
  });
  const tabs = [
    tab("digest", "Digest"),
    tab("injected", "Injections", read.injections),
    tab("full", "Full text", messages),
  ];
  return html`${back}
    <${Heading} read=${read}>
      <${Tabs} label="How much to read" tabs=${tabs} />
      ${
        show === "digest"
          ? html`<${Digest} session=${id} remember=${remember} />`
          : html`<${Loaded} of=${answer.loading ? { loading: true } : answer}>
              ${() => html`<${Turns} read=${read} show=${show} uuid=${uuid} call=${call} remember=${remember} />`}
            <//>`
      }
    <//>
    ${note}`;
}
