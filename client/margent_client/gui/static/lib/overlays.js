// Dialogs and toasts.
import { html, useEffect, useId, useLayoutEffect, useRef } from "./preact.js";
import "./repeats.js";
import { useRoute } from "./route.js";
import { store } from "./store.js";

const TOAST_SECONDS = 6;
const UNDO_SECONDS = 20;
const toasts = store([]);
const question = store(null);

const dismiss = (gone) => toasts.set(toasts.get().filter((one) => one !== gone));

export function toast(message, { undo, tone = "" } = {}) {
  const shown = { message, undo, tone };
  toasts.set([...toasts.get().slice(-2), shown]);
  setTimeout(() => dismiss(shown), 1000 * (undo || tone ? UNDO_SECONDS : TOAST_SECONDS));
}

/** Resolves to whether the user agreed. Going to another address declines. */
export function confirm({ title, body, action = "Continue", danger = false }) {
  question.get()?.resolve(false);
  const asked = { title, body, action, danger, address: location.hash };
  return new Promise((resolve) => question.set({ ...asked, resolve }));
}

/** Modal for as long as it is rendered. Escape calls `onClose`. */
export function Dialog({ title, onClose, children }) {
  const dialog = useRef();
  const id = useId();
  useLayoutEffect(() => {
    const [element, opener] = [dialog.current, document.activeElement];
    element.showModal();
    return () => {
      element.close();
      opener?.focus();
    };
  }, []);
  const cancel = (event) => {
    event.preventDefault();
    onClose();
  };
  return html`<dialog ref=${dialog} aria-labelledby=${id} onCancel=${cancel}>
    <h2 id=${id}>${title}</h2>
    ${children}
  </dialog>`;
}

function Question({ title, body, action, danger, address, resolve }) {
  const answer = (agreed) => () => {
    question.set(null);
    resolve(agreed && address === location.hash);
  };
  useEffect(() => {
    if (address !== location.hash) answer(false)();
  }, [useRoute()]);
  return html`<${Dialog} title=${title} onClose=${answer(false)}>
    <div>${body}</div>
    <div class="row end">
      <button autofocus onClick=${answer(false)}>Cancel</button>
      <button class=${danger ? "danger" : "primary"} onClick=${answer(true)}>${action}</button>
    </div>
  <//>`;
}

function Toast({ shown }) {
  const undo = () => {
    dismiss(shown);
    shown.undo();
  };
  return html`<div class="toast ${shown.tone}">
    <span class="grow">${shown.message}</span>
    ${shown.undo && html`<button class="small" onClick=${undo}>Undo</button>`}
    <button class="quiet small" aria-label="Dismiss" onClick=${() => dismiss(shown)}>×</button>
  </div>`;
}

export function Overlays() {
  const asked = question.use();
  const shown = toasts.use();
  const tray = useRef();
  useLayoutEffect(() => {
    // What was shown last is on top, even of a modal dialog.
    if (document.querySelector("dialog[open]")) tray.current.togglePopover(false);
    tray.current.togglePopover(true);
  }, [shown]);
  useLayoutEffect(() => {
    // The page and its dialogs end above the tray.
    const { style } = document.documentElement;
    const sizes = new ResizeObserver(() => {
      style.setProperty("--tray-height", `${tray.current.offsetHeight}px`);
    });
    sizes.observe(tray.current);
    return () => sizes.disconnect();
  }, []);
  return html`${asked && html`<${Question} ...${asked} />`}
    <div class="toasts" role="status" popover="manual" ref=${tray}>
      ${shown.map((one) => html`<${Toast} key=${one} shown=${one} />`)}
    </div>`;
}
