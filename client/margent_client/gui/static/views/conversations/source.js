// A memory's source, when that is a conversation.
import { href, html } from "../../lib/ui.js";

const CONVERSATION = /^conversation (\S+) on (\d{4}-\d\d-\d\d)(?:, message (\S+))?$/;

/** As `decisions promote` words it. The Swedish form of a local day is ISO's. */
export const sourceOf = (session, at, uuid) =>
  `conversation ${session} on ${new Date(at).toLocaleDateString("sv")}, message ${uuid}`;

/** Any source. One that names a conversation is a link to it. */
export function Source({ source }) {
  const [, session, day, uuid] = CONVERSATION.exec(source) ?? [];
  if (!session) return source;
  return html`<a href=${href("conversations", { session, uuid })}>A conversation on ${day}</a>`;
}
