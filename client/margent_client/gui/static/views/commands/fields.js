// From a field's JSON schema to a control, and from what was typed to a request.
import { Field, html, label } from "../../lib/ui.js";

const LONG_TEXT = 1_000;

function shapeOf({ schema }) {
  const choices = schema.anyOf ?? [schema];
  const shape = choices.find(({ type }) => type !== "null");
  const isNullable = choices.length > 1;
  if (shape.type === "boolean" && isNullable) return { ...shape, enum: [true, false] };
  return shape;
}

const isLines = ({ type, items }) => type === "array" && (items?.type === "string" || items?.enum);

function Control({ field, given }) {
  const shape = shapeOf(field);
  const { name, required } = field;
  const common = { name, required, defaultValue: given, placeholder: String(field.default ?? "") };
  if (shape.enum) {
    const chosen = given ?? String(field.default);
    const name = (value) => ({ true: "Yes", false: "No" })[value] ?? value;
    return html`<select name=${field.name} required=${required}>
      ${field.default === null && html`<option value=""></option>`}
      ${shape.enum.map((value) => html`<option value=${String(value)} defaultSelected=${String(value) === chosen}>${name(value)}</option>`)}
    </select>`;
  }
  if (["integer", "number"].includes(shape.type)) {
    const step = shape.type === "integer" ? 1 : "any";
    return html`<input
      type="number"
      step=${step}
      min=${shape.minimum}
      max=${shape.maximum}
      ...${common}
    />`;
  }
  if (shape.type === "string") {
    return shape.maxLength > LONG_TEXT
      ? html`<textarea rows="3" ...${common} />`
      : html`<input ...${common} />`;
  }
  const placeholder = isLines(shape) ? "One on each line" : "JSON";
  return html`<textarea rows="2" class="mono" ...${common} placeholder=${placeholder} />`;
}

const isCheckbox = (field) => shapeOf(field).type === "boolean" && !shapeOf(field).enum;

/** `given` is text from the address. It never ticks a box. `typed` is the form as it was left. */
export function Input({ field, given, typed }) {
  const { name, description, required } = field;
  if (!isCheckbox(field)) {
    return html`<${Field} label="${label(name)}${required ? " *" : ""}" hint=${description}>
      <${Control} field=${field} given=${typed?.[name] ?? given} />
    <//>`;
  }
  return html`<label class="commands-check">
    <input type="checkbox" name=${name} defaultChecked=${typed ? name in typed : field.default} />
    <span><strong>${label(name)}</strong> <span class="muted small">${description}</span></span>
  </label>`;
}

function valueOf(field, typed) {
  const shape = shapeOf(field);
  if (shape.enum) return shape.enum.find((value) => String(value) === typed);
  if (shape.type === "string") return typed;
  if (["integer", "number"].includes(shape.type)) return Number(typed);
  if (isLines(shape))
    return typed
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
  try {
    return JSON.parse(typed);
  } catch (error) {
    throw new Error(`${label(field.name)} is not JSON: ${error.message}`);
  }
}

/** What was left empty is left out, and so keeps its default. */
export function requestFrom(form, fields) {
  const typed = new FormData(form);
  const entries = fields.flatMap((field) => {
    const text = typed.get(field.name);
    if (isCheckbox(field)) return [[field.name, text !== null]];
    return text ? [[field.name, valueOf(field, text)]] : [];
  });
  return Object.fromEntries(entries);
}
