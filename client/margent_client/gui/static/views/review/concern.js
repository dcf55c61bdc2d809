// One entry of the queue, with a button for each remedy that the daemon offers.
import { act, askFirst, html, label, Time } from "../../lib/ui.js";
import { change, forget, keepOnly, vouchFor } from "../memories/changes.js";
import { addressOf, Byline, isUntitled } from "../memories/parts.js";
import { SourceNow } from "../memories/source.js";
import { ProjectName } from "../pitfalls/parts.js";

const Quoted = ({ memory, caption, children }) =>
  html`<div class="stack tight review-side">
    ${caption && html`<span class="review-caption">${caption}</span>`}
    <a class="review-term" href=${addressOf(memory)}>${memory.term}</a>
    ${!isUntitled(memory) && html`<p class="text review-value">${memory.value}</p>`}
    <${Byline} memory=${memory} />
    ${children}
  </div>`;

const Remedies = ({ children }) => html`<div class="row review-remedies">${children}</div>`;

const Remedy = ({ run, children }) =>
  html`<button class="small" onClick=${run}>${children}</button>`;

function Stale({ memories: [memory], mends, onEdit }) {
  const hasLostItsFile = mends.some(({ needs }) => needs.includes("source"));
  const keepUnsourced = () => change(memory, "confirm", "Kept, without a source.", { source: "" });
  return html`<${Quoted} memory=${memory}>
    <p class="small review-reason">Marked stale because ${memory.stale_reason}.</p>
    <${SourceNow} memory=${memory} />
    ${
      memory.shared
        ? html`<p class="small">It is shared: mend it in <code>${memory.shared}</code>.</p>`
        : html`<${Remedies}>
            ${
              hasLostItsFile
                ? html`<${Remedy} run=${() => onEdit(memory, "source")}>Give a new source<//>
                    <${Remedy} run=${keepUnsourced}>Keep without a source<//>`
                : html`<${Remedy} run=${() => vouchFor(memory)}>It still holds<//>
                    <${Remedy} run=${() => onEdit(memory, "value")}>Update<//>`
            }
            <${Remedy} run=${() => forget(memory)}>Forget<//>
          <//>`
    }
  <//>`;
}

function Pair({ memories: [newer, older] }) {
  const side = (memory, other, caption) =>
    html`<${Quoted} memory=${memory} caption=${caption}>
      <${Remedies}><${Remedy} run=${() => keepOnly(memory, other)}>Keep only the ${caption}<//><//>
    <//>`;
  const keepBoth = () => change(newer, "confirm", "Both are kept.", { beside: older.id });
  return html`<div class="review-sides">
      ${side(newer, older, "newer")}${side(older, newer, "older")}
    </div>
    <div class="row review-both">
      <span class="small muted">Do they differ for a reason?</span>
      <${Remedy} run=${keepBoth}>Keep both<//>
    </div>`;
}

function Conflict({ memories: [memory], subject, sides, mends }) {
  const keep = ({ op, fields }) =>
    act(op, fields, { done: "Settled. The other version stays in the history." });
  const side = ({ at, deleted, values }, n) =>
    html`<div class="stack tight review-side">
      <span class="review-caption">${n ? "Set aside" : "In force"} · <${Time} at=${at} /></span>
      ${
        deleted
          ? html`<p><em>Deleted</em></p>`
          : Object.entries(values).map(
              ([field, value]) =>
                html`<p class="text review-value">
                  <span class="muted">${`${label(field)}: `}</span>${value ?? html`<em>none</em>`}
                </p>`,
            )
      }
      <${Remedies}><${Remedy} run=${() => keep(mends[n])}>Keep this version<//><//>
    </div>`;
  return html`<p>
      ${
        memory
          ? html`<a class="review-term" href=${addressOf(memory)}>${memory.term}</a>`
          : html`<span class="review-term">${subject}</span>`
      }
    </p>
    <div class="review-sides">${sides.map(side)}</div>`;
}

const Unused = ({ memories: [memory], onEdit }) =>
  html`<${Quoted} memory=${memory}>
    <${Remedies}>
      <${Remedy} run=${() => onEdit(memory, "cues")}>Say when it matters<//>
      <${Remedy} run=${() => forget(memory)}>Forget<//>
    <//>
  <//>`;

const Secret = ({ memories: [memory], onEdit }) =>
  html`<${Quoted} memory=${memory}>
    ${
      memory.shared
        ? html`<p class="small">It is shared: take it out of <code>${memory.shared}</code>.</p>`
        : html`<p class="small">Its history keeps the secret until it is forgotten and purged.</p>
            <${Remedies}>
              <${Remedy} run=${() => onEdit(memory, "value")}>Say where it is kept<//>
              <${Remedy} run=${() => forget(memory)}>Forget<//>
            <//>`
    }
  <//>`;

function PrivateFile({ subject, mends: [{ op, fields }] }) {
  const erase = async () => {
    const question = { title: "Erase the copies for good?", body: subject, action: "Erase" };
    const agreed = await askFirst(op, fields, () => question);
    if (agreed) await act(op, agreed, { done: "Erased." });
  };
  return html`<div class="stack tight review-side">
    <span class="review-term">${subject}</span>
    <${Remedies}><${Remedy} run=${erase}>Erase the copies<//><//>
  </div>`;
}

export function Gap({ text, count, last_asked, also_asked, project, onAnswer }) {
  const dismiss = () =>
    act("gaps.dismiss", { text, project }, { done: "Dismissed until it is asked again." });
  return html`<div class="stack tight review-side">
    <span class="review-term">${text}</span>
    ${also_asked.length > 0 && html`<p class="text muted">Also as: ${also_asked.slice(0, 3).join(" · ")}</p>`}
    <p class="small muted">
      Asked ${count === 1 ? "once," : `${count} times, last`}
      <${Time} at=${last_asked} /><${ProjectName} id=${project} />
    </p>
    <${Remedies}>
      <${Remedy} run=${() => onAnswer(text, project)}>Answer<//>
      <${Remedy} run=${dismiss}>Dismiss<//>
    <//>
  </div>`;
}

export const CONCERNS = {
  secret: Secret,
  private: PrivateFile,
  conflict: Conflict,
  stale: Stale,
  contradiction: Pair,
  duplicate: Pair,
  same_subject: Pair,
  unused: Unused,
};
