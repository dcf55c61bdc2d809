// What the hooks did lately. Each line leads to its evidence.
import { Empty, href, html, number, plural, Section, Time } from "../../lib/ui.js";
import { ProjectName, tally, withSpans } from "../pitfalls/parts.js";

const OUTCOMES = { block: "Blocked", ask: "Asked you" };

// The figures are the whole instance's, so a link leaves the chosen project.
const link = (view, params) => href(view, { project: null, ...params });

const Line = ({ to, isCode, title, note, children }) =>
  html`<li>
    <a class=${isCode ? "mono" : ""} href=${to} title=${title}>${title}</a>
    <span class="small muted">${children}</span>
    ${note && html`<p class="small muted">${note}</p>`}
  </li>`;

const Deed = ({ title, count, unit, detail, none, children }) =>
  html`<section class="card stack overview-deed" aria-label=${title}>
    <div>
      <h3><span class="overview-figure">${number(count)}</span> ${unit}</h3>
      <p class="small muted">${count ? detail : none}</p>
    </div>
    ${count > 0 && html`<ul>${children}</ul>`}
  </section>`;

const Pitfalls = ({ distinct_pitfalls: count, told, recurred, pitfalls }) =>
  html`<${Deed}
    title="Pitfalls"
    count=${count}
    unit=${count === 1 ? "pitfall told" : "pitfalls told"}
    detail="${plural(told, "time")} in all. Failures after being told: ${number(recurred)}."
    none=${html`When a command fails as it did before, the agent hears${" "}
      <a href=${link("pitfalls")}>what worked</a>.`}
  >
    ${pitfalls.map(
      (each) =>
        html`<${Line}
          isCode
          title=${each.command}
          note=${withSpans(each.cure)}
          to=${link("pitfalls", { id: each.id, of: each.project })}
        >
          ${tally(each)}<${ProjectName} id=${each.project} />
        <//>`,
    )}
  <//>`;

const Deliveries = ({ distinct_memories: count, delivered, deliveries }) =>
  html`<${Deed}
    title="Rules and memories"
    count=${count}
    unit=${count === 1 ? "rule or memory delivered" : "rules and memories delivered"}
    detail="${plural(delivered, "time")} in all, at a session’s start or when one applied."
    none=${html`<a href=${link("memories", { new: 1, kind: "rule" })}>Add a rule</a>, or accept one${" "}
      <a href=${link("review", { tab: "suggestion" })}>in your own words</a>.`}
  >
    ${deliveries.map(
      ({ id, term, times, session }) =>
        html`<${Line} title=${term} to=${link("memories", { id })}>
          <a href=${link("conversations", { session, show: "injected" })}>${plural(times, "time")}</a>
        <//>`,
    )}
  <//>`;

const Stops = ({ blocked, asked, stops }) =>
  html`<${Deed}
    title="Guard"
    count=${blocked + asked}
    unit="stopped by the guard"
    detail=${html`It blocked ${number(blocked)} and asked you about ${number(asked)}.${" "}
      <a href=${link("commands", { op: "guard.log" })}>The log</a>`}
    none=${html`Nothing was blocked or put to you.${" "}
      <a href=${link("commands", { op: "guard.rules" })}>What it watches for</a>`}
  >
    ${stops.map(
      ({ subject, outcome, reason, at, session, tool_use_id }) =>
        html`<${Line}
          isCode
          title=${subject}
          note=${withSpans(reason)}
          to=${link("conversations", { session, call: tool_use_id })}
        >
          ${OUTCOMES[outcome]} <${Time} at=${at} />
        <//>`,
    )}
  <//>`;

function Cost({ sessions, cost }) {
  const { tokens, of_pitfalls, of_memories, costliest_session: session, costliest_tokens } = cost;
  const shares = [
    ["Pitfalls", of_pitfalls],
    ["Rules and memories", of_memories],
    ["Notices and headings", tokens - of_pitfalls - of_memories],
  ];
  const costliest = html`${", "}<a href=${link("conversations", { session, show: "injected" })}
      >${number(costliest_tokens)} at most</a
    >`;
  return html`<${Deed}
    title="Cost"
    count=${tokens}
    unit="tokens for all of it"
    detail=${html`Estimated: ${number(Math.round(tokens / sessions))} a session${session && costliest}.`}
    none="The hooks have had nothing to say."
  >
    ${shares
      .filter(([, share]) => share > 0)
      .map(([name, share]) => html`<li>${name}<span class="small muted">${number(share)}</span></li>`)}
  <//>`;
}

export function Lately({ done }) {
  const { days, sessions } = done;
  return html`<${Section}
    title="The last ${days} days"
    actions=${sessions > 0 && html`<a href=${link("conversations")}>${plural(sessions, "session")}</a>`}
  >
    ${
      sessions
        ? html`<div class="overview-deeds">
            ${[Pitfalls, Deliveries, Stops, Cost].map((Part) => html`<${Part} ...${done} />`)}
          </div>`
        : html`<${Empty} title="No agent has worked here lately" command="margent install">
            Connect a host and start a session. The pitfalls that it is told of, the rules that it
            gets, what the guard stops and what that costs will be shown here.
          <//>`
    }
  <//>`;
}
