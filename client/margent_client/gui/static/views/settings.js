import {
  act,
  call,
  Empty,
  html,
  label,
  Loaded,
  Page,
  SearchBox,
  setParams,
  Switch,
  toast,
  useDraft,
  useOperation,
  useState,
  withCode,
} from "../lib/ui.js";

const OUTCOMES = ["silent", "warn", "ask", "block"];
const EXAMPLES = {
  guard_rules: "git-force-push",
  guard_paths: "vendor/**",
  guard_commands: "npm publish",
};

const About = ({ setting: { key, description } }) =>
  html`<div>
    <p><strong>${label(key)}</strong></p>
    <p class="muted small">${withCode(description)}</p>
  </div>`;

const Refusal = ({ error }) =>
  error && html`<p class="notice bad small" role="alert">${withCode(error.message)}</p>`;

/** `save(key, value, before)` resolves to whether the daemon took it; `error` is why not. */
function useSaving() {
  const [error, setError] = useState(null);
  const save = async (key, value, before) => {
    try {
      await call("config.set", { key, value: String(value) });
    } catch (failure) {
      setError(failure);
      return false;
    }
    setError(null);
    const undo = () => act("config.set", { key, value: String(before) });
    toast(`${value === "" ? "Cleared" : "Saved"} ${key}.`, { undo });
    return true;
  };
  return [save, error];
}

function Setting({ setting }) {
  const { key, value, default: usual } = setting;
  const [draft, setDraft] = useDraft(`setting ${key}`, null);
  const [save, error] = useSaving();
  const set = async (next) => (await save(key, next, value)) && setDraft(null);
  const submit = (event) => {
    event.preventDefault();
    if (draft !== null) set(draft);
  };
  const control =
    typeof value === "boolean"
      ? html`<${Switch} checked=${value} onChange=${set}>
          <span class="visually-hidden">${label(key)}</span>
        <//>`
      : html`<input
          class=${typeof value === "number" ? "settings-number" : "mono"}
          aria-label=${label(key)}
          aria-invalid=${String(Boolean(error))}
          value=${draft ?? value}
          onInput=${({ target }) => setDraft(target.value)}
        />`;
  return html`<li>
    <form class="settings-row" onSubmit=${submit}>
      <${About} setting=${setting} />
      <div class="row end">
        ${draft !== null && html`<button class="primary small">Save</button>`}
        ${value !== usual && html`<button type="button" class="quiet small" title="The default is ${usual === "" ? "empty" : String(usual)}" onClick=${() => set(usual)}>Reset</button>`}
        ${control}
      </div>
    </form>
    <${Refusal} error=${error} />
  </li>`;
}

const Outcome = ({ of, value, onChoose }) =>
  html`<select
    aria-label="Outcome for ${of}"
    value=${value}
    onChange=${({ target }) => onChoose(target.value)}
  >
    ${OUTCOMES.map((outcome) => html`<option value=${outcome}>${label(outcome)}</option>`)}
  </select>`;

/** A guard table. Each change names one entry, so the rest of the file stays as it is. */
function Table({ setting }) {
  const { key, value: entries } = setting;
  const [draft, setDraft] = useDraft(`setting ${key}`, { name: "", outcome: "ask" });
  const [save, error] = useSaving();
  const rules = useOperation("guard.rules", key === "guard_rules" ? {} : null, { once: true });
  const set = (name, outcome) =>
    save(`${key}.${name}`, outcome, Object.hasOwn(entries, name) ? entries[name] : "");
  const add = async (event) => {
    event.preventDefault();
    if (await set(draft.name.trim(), draft.outcome)) setDraft(null);
  };
  const entry = ([name, outcome]) =>
    html`<div class="settings-entry" key=${name}>
      <span class="mono">${name}</span>
      <${Outcome} of=${name} value=${outcome} onChoose=${(next) => set(name, next)} />
      <button class="quiet small" aria-label="Remove ${name}" onClick=${() => set(name, "")}>
        Remove
      </button>
    </div>`;
  return html`<li class="stack">
    <${About} setting=${setting} />
    ${Object.entries(entries).map(entry)}
    <form class="settings-entry" onSubmit=${add}>
      <input
        class="mono"
        required
        aria-label="New entry in ${label(key)}"
        placeholder=${EXAMPLES[key]}
        list="names-${key}"
        value=${draft.name}
        onInput=${({ target }) => setDraft({ ...draft, name: target.value })}
      />
      <${Outcome}
        of="the new entry"
        value=${draft.outcome}
        onChoose=${(outcome) => setDraft({ ...draft, outcome })}
      />
      <button class="small">Add</button>
      <datalist id="names-${key}">
        ${rules.data?.rules.map(({ name }) => html`<option value=${name} />`)}
      </datalist>
    </form>
    <${Refusal} error=${error} />
  </li>`;
}

function List({ settings, problems, filter }) {
  const matches = ({ key, description }) =>
    `${key} ${label(key)} ${description}`.toLowerCase().includes(filter.trim().toLowerCase());
  const shown = settings.filter(matches);
  return html`${problems.map((problem) => html`<p class="notice warn">${problem}</p>`)}
  ${
    shown.length
      ? html`<ul class="list">
          ${shown.map((setting) => html`<${setting.key in EXAMPLES ? Table : Setting} key=${setting.key} setting=${setting} />`)}
        </ul>`
      : html`<${Empty} title="No setting matches">Try another word.<//>`
  }`;
}

export default function Settings({ params: { q = "" } }) {
  const settings = useOperation("config.list");
  return html`<div class="settings">
    <${Page} title="Settings" lead="These hold for every instance, and are kept in config.toml.">
      <${SearchBox}
        label="Filter the settings"
        value=${q}
        onSearch=${(q) => setParams({ q }, { replace: true })}
      />
      <${Loaded} of=${settings}>${(data) => html`<${List} ...${data} filter=${q} />`}<//>
    <//>
  </div>`;
}
