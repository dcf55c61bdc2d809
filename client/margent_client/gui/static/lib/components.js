import { ago, number } from "./format.js";
import { html, useEffect, useId, useRef, useState } from "./preact.js";

const TYPING_PAUSE_MS = 200;

export const Page = ({ title, lead, actions, children }) =>
  html`<header class="page-head">
      <div class="grow">
        <h1>${title}</h1>
        ${lead && html`<p class="muted">${lead}</p>`}
      </div>
      ${actions && html`<div class="row">${actions}</div>`}
    </header>
    <div class="stack loose">${children}</div>`;

export const Section = ({ title, actions, children }) =>
  html`<section class="stack">
    <div class="row section-head">
      <h2 class="grow">${title}</h2>
      ${actions}
    </div>
    ${children}
  </section>`;

export const Badge = ({ tone = "", title, children }) =>
  html`<span class="badge ${tone}" title=${title}>${children}</span>`;

export const Empty = ({ title, command, children }) =>
  html`<div class="empty">
    <p class="empty-title">${title}</p>
    ${children && html`<div class="muted">${children}</div>`}
    ${command && html`<code>${command}</code>`}
  </div>`;

export const Problem = ({ error, retry }) =>
  html`<div class="notice bad row" role="alert">
    <span class="grow">${error.message}</span>
    ${retry && html`<button class="small" onClick=${retry}>Try again</button>`}
  </div>`;

/** Renders `children(data)` once a `useOperation` has it. */
export function Loaded({ of: { data, error, loading, reload }, children }) {
  if (error) return html`<${Problem} error=${error} retry=${reload} />`;
  if (data) return children(data);
  return loading ? html`<p class="loading" aria-busy="true">Loading…</p>` : null;
}

export function Time({ at }) {
  const date = new Date(at ?? NaN);
  if (isNaN(date)) return at ?? null;
  return html`<time datetime=${date.toISOString()} title=${date.toLocaleString()}>
    ${ago(date)}
  </time>`;
}

/** Pages count from 1. */
export function Pager({ page, size, total, onPage }) {
  if (total <= size && page <= 1) return null;
  const [first, last] = [(page - 1) * size + 1, page * size].map((n) => Math.min(n, total));
  const turnTo = (page) => {
    onPage(page);
    scrollTo(0, 0);
  };
  return html`<nav class="row end" aria-label="Pages" data-repeats>
    <span class="muted small">${number(first)}–${number(last)} of ${number(total)}</span>
    <button disabled=${page <= 1} onClick=${() => turnTo(page - 1)}>Previous</button>
    <button disabled=${last >= total} onClick=${() => turnTo(page + 1)}>Next</button>
  </nav>`;
}

/** `tabs` are `{label, href, current, count}`. */
export const Tabs = ({ label, tabs }) =>
  html`<nav class="tabs" aria-label=${label}>
    ${tabs.map(
      (tab) =>
        html`<a href=${tab.href} aria-current=${tab.current ? "page" : undefined}>
          ${tab.label} ${tab.count != null && html`<${Badge}>${number(tab.count)}<//>`}
        </a>`,
    )}
  </nav>`;

/** Labels the one control inside it. */
export const Field = ({ label, hint, children }) =>
  html`<div class="field">
    <label><span>${label}</span>${children}</label>
    ${hint && html`<span class="muted small">${hint}</span>`}
  </div>`;

export function Switch({ checked, onChange, children }) {
  const id = useId();
  return html`<span class="row">
    <button
      type="button"
      id=${id}
      role="switch"
      aria-checked=${String(checked)}
      onClick=${() => onChange(!checked)}
    ></button>
    <label for=${id}>${children}</label>
  </span>`;
}

/** The text as it was when typing last paused. */
export function useSettled(text) {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(setSettled, TYPING_PAUSE_MS, text);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}

/** Calls `onSearch` when typing pauses, and on Enter. */
export function SearchBox({ value = "", onSearch, label, ...rest }) {
  const [typed, setTyped] = useState(value);
  const timer = useRef();
  const sent = useRef(value);
  const search = (text) => {
    clearTimeout(timer.current);
    onSearch((sent.current = text));
  };
  const onInput = ({ target }) => {
    setTyped(target.value);
    clearTimeout(timer.current);
    timer.current = setTimeout(search, TYPING_PAUSE_MS, target.value);
  };
  useEffect(() => {
    if (value !== sent.current) setTyped((sent.current = value));
  }, [value]);
  useEffect(() => () => clearTimeout(timer.current), []);
  return html`<input
    type="search"
    aria-label=${label}
    placeholder=${label}
    value=${typed}
    onInput=${onInput}
    onKeyDown=${(event) => event.key === "Enter" && search(event.target.value)}
    ...${rest}
  />`;
}

/** For Margent's own descriptions, which mark code with backticks. */
export const withCode = (text) =>
  text.split("`").map((part, at) => (at % 2 ? html`<code>${part}</code>` : part));
