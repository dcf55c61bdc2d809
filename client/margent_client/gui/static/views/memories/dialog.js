// The form that adds or edits a memory. Any view may open it.
import {
  call,
  confirm,
  Dialog,
  Field,
  html,
  label,
  loadStyle,
  Problem,
  toast,
  usePlace,
  useState,
} from "../../lib/ui.js";
import { folderOf, homeOf, remember, takeBack } from "./changes.js";
import { changedFields, draftOf, fieldsOfNew, linesOf } from "./draft.js";
import { Matches } from "./matches.js";
import { KINDS } from "./parts.js";

await loadStyle("views/memories/dialog.css");

const EVERY_PROJECT = "*";
const UNTITLED_KINDS = ["lesson", "preference"];

async function add(draft, scope, folder) {
  const fields = { ...fieldsOfNew(draft), global: scope === EVERY_PROJECT };
  const { memory, message, undo } = await remember(fields, folder);
  toast(message, { undo });
  return memory;
}

async function edit(memory, changes, folder) {
  if (!Object.keys(changes).length) return memory;
  const edited = await call("edit", { id: memory.id, ...changes }, { folder });
  toast("Saved.", edited.revision === memory.revision ? {} : { undo: () => takeBack(edited) });
  return edited;
}

const Occasions = ({ draft, bind, set, isOpen }) =>
  html`<details open=${isOpen}>
    <summary>Cues, commands and guards</summary>
    <div class="stack">
      <${Field} label="Cues" hint="Situations that should bring it back, one a line.">
        <textarea rows="2" ...${bind("cues")}></textarea>
      <//>
      <${Field} label="Commands" hint="It comes up before these run. One a line.">
        <textarea rows="1" class="mono" placeholder="git push*" ...${bind("commands")}></textarea>
      <//>
      <${Field} label="Forbid" hint="Edits that add text matching this regex are denied.">
        <input class="mono" ...${bind("forbid")} />
      <//>
      <label class="row">
        <input
          type="checkbox"
          checked=${draft.hold}
          onChange=${({ target }) => set({ hold: target.checked })}
        />
        <span class="grow">Deny the first edit made without having seen it</span>
      </label>
      <div class="memory-pair">
        <${Field} label="Category"><input ...${bind("category")} /><//>
        <${Field} label="Weight">
          <input
            type="number"
            min="0.01"
            max="100"
            step="any"
            placeholder="1"
            ...${bind("weight")}
          />
        <//>
      </div>
    </div>
  </details>`;

/**
 * Edits `memory`, or adds one that starts from the fields in `prefill`, whose `project` is a name.
 * `focus` names the field to start in. `onSaved` gets the stored memory, and `onClose` follows.
 */
export function MemoryDialog({ memory, prefill = {}, focus, onSaved, onClose }) {
  const { projects, working } = usePlace();
  const [start] = useState(() => draftOf(memory ?? prefill));
  const [draft, setDraft] = useState(start);
  const [chosenScope, setScope] = useState(null);
  const [{ isSaving, error }, setOutcome] = useState({});

  const globs = linesOf(draft.paths);
  const isPersonal = draft.kind === "preference";
  const home = [working, ...projects].find((each) => each?.name === prefill.project) ?? working;
  const scope = chosenScope ?? (isPersonal && !globs.length ? EVERY_PROJECT : (home?.id ?? ""));
  const folder = memory ? homeOf(memory) : folderOf(({ id }) => id === scope);
  const changes = changedFields(draft, start);
  const first = focus ?? (start.term ? "value" : "term");

  const set = (fields) => setDraft((now) => ({ ...now, ...fields }));
  const bind = (name) => ({
    name,
    value: draft[name],
    autofocus: name === first,
    autocomplete: "off",
    onInput: ({ target }) => set({ [name]: target.value }),
  });
  const save = async (event) => {
    event.preventDefault();
    if (isSaving) return;
    setOutcome({ isSaving: true });
    try {
      const saved = await (memory ? edit(memory, changes, folder) : add(draft, scope, folder));
      onSaved?.(saved);
      onClose();
    } catch (error) {
      setOutcome({ error });
    }
  };
  const saveOnCtrlEnter = ({ key, ctrlKey, metaKey, currentTarget }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) currentTarget.requestSubmit();
  };
  const escape = async () => {
    const question = { title: "Discard what you typed?", action: "Discard", danger: true };
    if (!Object.keys(changes).length || (await confirm(question))) onClose();
  };

  return html`<${Dialog} title=${memory ? "Edit memory" : "New memory"} onClose=${escape}>
    <form class="stack memory-form" onSubmit=${save} onKeyDown=${saveOnCtrlEnter}>
      <${Field} label="Term">
        <input
          required=${!UNTITLED_KINDS.includes(draft.kind)}
          maxlength="1000"
          placeholder="What it is about, in a few words"
          ...${bind("term")}
        />
      <//>
      <${Field} label="Value">
        <textarea required rows="4" placeholder="What to remember" ...${bind("value")}></textarea>
      <//>
      <div class="memory-pair">
        <${Field} label="Kind">
          <select ...${bind("kind")}>
            ${KINDS.map((kind) => html`<option value=${kind}>${label(kind)}</option>`)}
          </select>
        <//>
        ${
          draft.kind === "lesson" &&
          html`<${Field} label="Outcome">
            <select ...${bind("polarity")}>
              <option value="" disabled=${Boolean(memory?.polarity)}>Neither</option>
              <option value="worked">Worked</option>
              <option value="burned">Burned</option>
            </select>
          <//>`
        }
        ${
          !memory &&
          html`<${Field} label="For">
            <select value=${scope} onChange=${({ target }) => setScope(target.value)}>
              ${!working && html`<option value="">This folder</option>`}
              ${projects.map(({ id, name }) => html`<option value=${id}>${name}</option>`)}
              <option value=${EVERY_PROJECT}>Every project</option>
            </select>
          <//>`
        }
      </div>
      <${Field} label="Source" hint="With a file, it is marked stale when its lines there change.">
        <input placeholder="docs/deploy.md#staging, or a note" ...${bind("source")} />
      <//>
      <div>
        <${Field}
          label="Paths"
          hint="It comes up when an agent opens these files. One glob a line."
        >
          <textarea
            rows="2"
            class="mono"
            spellcheck=${false}
            placeholder="src/**/*.py"
            ...${bind("paths")}
          ></textarea>
        <//>
        <${Matches} globs=${globs} folder=${folder} />
      </div>
      <${Occasions}
        draft=${draft}
        bind=${bind}
        set=${set}
        isOpen=${Boolean(focus === "cues" || start.cues || start.commands || start.forbid || start.hold)}
      />
      <div class="stack memory-submit">
        ${error && html`<${Problem} error=${error} />`}
        <div class="row end">
          <button type="button" onClick=${onClose}>Cancel</button>
          <button class="primary" aria-keyshortcuts="Control+Enter" disabled=${isSaving}>
            ${memory ? "Save" : "Remember"}
          </button>
        </div>
      </div>
    </form>
  <//>`;
}
