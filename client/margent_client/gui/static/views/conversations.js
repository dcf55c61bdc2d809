// #/conversations?q=&page= is the timeline, and ?session=&uuid=&call=&show=&page= the reader.
import { html } from "../lib/ui.js";
import { Reader } from "./conversations/reader.js";
import { Timeline } from "./conversations/timeline.js";

export default function Conversations({ params }) {
  const page = Math.max(0, parseInt(params.page)) || null;
  const session = params.session ?? params.uuid;
  return session
    ? html`<${Reader} key=${session} ...${params} session=${session} page=${page} />`
    : html`<${Timeline} q=${params.q} page=${page ?? 1} />`;
}
