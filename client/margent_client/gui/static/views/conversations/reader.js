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
  useRef,
} from "../../lib/ui.js";
import { selectedIn, useRemembering } from "./remembering.js";
import { Notes, Turn } from "./turn.js";
import { clockOf, dayOf, daysOf, hostOf, shortDayOf, spansDays, speakerOf, titleOf } from "./wording.js";

const PAGE_SIZE = 100;
const TITLE_CHARS = 90;

function Quote({ quote, kind, isDated, remember }) {
  const words = useRef();
  const keep = () => {
    const selected = selectedIn(words.current);
    const text = selected && !selected.includes("…") ? selected : quote.whole;
    remember({ ...quote, as: kind, text });
  };
  const facts = [speakerOf(quote), isDated && shortDayOf(quote.at), clockOf(quote.at)];
  return html`<li class="stack tight">
    <p class="text" ref=${words}>${quote.text}</p>
    <div class="row small">
      <span class="muted grow">${facts.filter(Boolean).join(" · ")}</span>
      <a href=${href("conversations", { session: quote.session, uuid: quote.uuid })}
        >Read in context</a
      >
      <button class="small" onClick=${keep}>Remember</button>
    </div>
  </li>`;
}

function Digest({ session, isDated, remember }) {
  const digest = useOperation("digest", { session });
  const decided = useOperation("decisions", { session, limit: 50 });
  const listed = (quotes, kind, none) =>
    quotes.length
      ? html`<ul class="list talk-quotes">
          ${quotes.map((quote) => html`<${Quote} ...${{ quote, kind, isDated, remember }} />`)}
        </ul>`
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
  const opensDay = (at) =>
    spansDays(session) && (at === 0 || dayOf(turns[at].at) !== dayOf(turns[at - 1].at));
  const pager = html`<${Pager} page=${page} size=${PAGE_SIZE} total=${total} onPage=${turnTo} />`;
  return html`${page > 1 && pager}
    <ol class="talk-turns">
      ${turns.map(
        (turn, at) =>
          html`${opensDay(at) && html`<li class="talk-date"><h2>${dayOf(turn.at)}</h2></li>`}
            <${Turn}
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
    daysOf(session),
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
          ? html`<${Digest} session=${id} isDated=${spansDays(read.session)} remember=${remember} />`
          : html`<${Loaded} of=${answer.loading ? { loading: true } : answer}>
              ${() => html`<${Turns} read=${read} show=${show} uuid=${uuid} call=${call} remember=${remember} />`}
            <//>`
      }
    <//>
    ${note}`;
}
