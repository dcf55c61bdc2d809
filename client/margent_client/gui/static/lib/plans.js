// Asking before a destructive operation.
import { answerTo } from "./operations.js";
import { confirm, toast } from "./overlays.js";

/**
 * Shows the plan, worded by `question(answer)`. Resolves to the fields that carry out this plan and
 * no other, or to null if the user declines or leaves.
 */
export async function agreedFields(op, fields, question, options) {
  const address = location.hash;
  const preview = "dry_run" in fields ? { yes: false, dry_run: true } : { yes: false };
  const shown = await answerTo(op, { ...fields, ...preview }, options);
  if (location.hash !== address) return null;
  const text = shown.text.replace(" Add --yes to do it.", "");
  if (!(await confirm({ danger: true, ...question({ ...shown, text }) }))) return null;
  return { ...fields, yes: true, ...(shown.plan && { "@plan": shown.plan }) };
}

/** `agreedFields` for a button: a toast shows the error. */
export const askFirst = (...given) =>
  agreedFields(...given).catch((error) => (toast(error.message, { tone: "bad" }), null));
