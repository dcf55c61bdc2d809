// The form that adds or edits a memory. Any view may open it.
import {
  Dialog,
  Field,
  html,
  label,
  loadStyle,
  Problem,
  toast,
  useDraft,
  usePlace,
  useState,
} from "../../lib/ui.js";
import { remember, save } from "./changes.js";
import { changedFields, draftOf, fieldsOfNew, linesOf } from "./draft.js";
import { Matches } from "./matches.js";
import { KINDS } from "./parts.js";

await loadStyle("views/memories/dialog.css");

const EVERY_PROJECT = "*";
const UNTITLED_KINDS = ["lesson", "preference"];

async function add(draft, isGlobal, project) {
  const stored = await remember({ ...fieldsOfNew(draft), global: isGlobal }, project);
  if (stored) toast(stored.message, { undo: stored.undo });
  return stored?.memory;
}

const edit = (memory, changes) =>
  Object.keys(changes).length ? save(memory, "edit", "Saved.", changes) : memory;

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
 * Edits `memory`, or adds one that starts from the fields in `prefill`, and in its `project`.
 * `focus` names the field to start in. `onSaved` gets the stored memory, and `onClose` follows.
 * What is typed stays until it is saved or cancelled.
 */
export function MemoryDialog({ memory, prefill = {}, focus, onSaved, onClose }) {
  const { instance, projects, working } = usePlace();
  // A draft keeps the version that it started from, so that a later one is noticed.
  const [blank] = useState(() => ({ base: memory, draft: draftOf(memory ?? prefill) }));
  const [name] = useState(() => memory?.id ?? JSON.stringify([prefill.project, blank.draft]));
  const [typed, setTyped] = useDraft(`memory ${name}`, blank);
  const [isResumed, setResumed] = useState(typed !== blank);
  const [{ isSaving, error }, setOutcome] = useState({});

  const { base, draft } = typed;
  const start = base ? draftOf(base) : blank.draft;
  const globs = linesOf(draft.paths);
  const isPersonal = instance === "global" || (draft.kind === "preference" && !globs.length);
  const home = projects.find(({ id, name }) => [id, name].includes(prefill.project)) ?? working;
  const scope = typed.scope ?? (isPersonal ? EVERY_PROJECT : (home?.id ?? ""));
  const isGlobal = scope === EVERY_PROJECT;
  const project = memory ? memory.project : isGlobal ? home?.id : scope || undefined;
  const first = focus ?? (start.term ? "value" : "term");

  const set = (fields) => setTyped((now) => ({ ...now, draft: { ...now.draft, ...fields } }));
  const bind = (name) => ({
    name,
    value: draft[name],
    autofocus: name === first,
    autocomplete: "off",
    onInput: ({ target }) => set({ [name]: target.value }),
  });
  const discard = () => {
    setTyped(null);
    setResumed(false);
  };
  const finish = () => {
    discard();
    onClose();
  };
  const submit = async (event) => {
    event.preventDefault();
    if (isSaving) return;
    setOutcome({ isSaving: true });
    try {
      const changes = changedFields(draft, start);
      const saved = await (base ? edit(base, changes) : add(draft, isGlobal, project));
      if (!saved) return setOutcome({});
      onSaved?.(saved);
      finish();
    } catch (error) {
      setOutcome({ error });
    }
  };
  const saveOnCtrlEnter = ({ key, ctrlKey, metaKey, currentTarget }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) currentTarget.requestSubmit();
  };

  return html`<${Dialog} title=${memory ? "Edit memory" : "New memory"} onClose=${onClose}>
    <form class="stack memory-form" onSubmit=${submit} onKeyDown=${saveOnCtrlEnter}>
      ${
        isResumed &&
        html`<p class="notice info row small">
          <span class="grow">This is what you typed before, and did not save.</span>
          <button type="button" class="small" onClick=${discard}>Start over</button>
        </p>`
      }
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
            <select
              value=${scope}
              onChange=${({ target }) => setTyped({ ...typed, scope: target.value })}
            >
              ${!working && instance !== "global" && html`<option value="">This folder</option>`}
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
        <${Matches} globs=${globs} project=${project} />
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
          <button type="button" onClick=${finish}>Cancel</button>
          <button class="primary" aria-keyshortcuts="Control+Enter" disabled=${isSaving}>
            ${memory ? "Save" : "Remember"}
          </button>
        </div>
      </div>
    </form>
  <//>`;
}
