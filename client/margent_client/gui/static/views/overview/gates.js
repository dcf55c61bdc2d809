import {
  act,
  Dialog,
  Field,
  html,
  Switch,
  Time,
  useDraft,
  useOperation,
  useState,
} from "../../lib/ui.js";

function Pause({ onClose }) {
  const [reason, setReason] = useDraft("pause");
  const pause = async (event) => {
    event.preventDefault();
    if (!(await act("gates.off", { reason }, { done: "The hooks are paused." }))) return;
    setReason(null);
    onClose();
  };
  return html`<${Dialog} title="Pause the hooks?" onClose=${onClose}>
    <form class="stack" onSubmit=${pause}>
      <p>Agents get no rules or hints in this instance until the pause ends. The guard stays on.</p>
      <${Field} label="Reason"
        ><input
          value=${reason}
          onInput=${({ target }) => setReason(target.value)}
          required
          pattern=".*\\S.*"
          maxlength="1000"
      /><//>
      <div class="row end">
        <button type="button" onClick=${onClose}>Cancel</button>
        <button class="primary">Pause</button>
      </div>
    </form>
  <//>`;
}

export function Gates() {
  const { data } = useOperation("gates.status", {}, { everySeconds: 5 });
  const [isAsking, setAsking] = useState(false);
  if (!data) return null;
  const turn = (on) => (on ? act("gates.on", {}, { done: "The hooks are on." }) : setAsking(true));
  return html`<div class="stack tight">
    <${Switch} checked=${data.on} onChange=${turn}>Gates ${data.on ? "on" : "off"}<//>
    ${!data.on && html`<p class="notice warn small">Paused for “${data.reason}”. Back on <${Time} at=${data.until} />.</p>`}
    ${isAsking && html`<${Pause} onClose=${() => setAsking(false)} />`}
  </div>`;
}
