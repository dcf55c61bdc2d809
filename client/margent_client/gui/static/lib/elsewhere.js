// For an empty view: the places that have what this one lacks.
import { number } from "./format.js";
import { call } from "./operations.js";
import { usePlace } from "./place.js";
import { html, useEffect, useState } from "./preact.js";
import { href, useRoute } from "./route.js";

const MOST_SHOWN = 5;

/** `of` names one of the counts of `stats`, such as "conversations". */
export function Elsewhere({ of }) {
  const { instance: here, instances, project } = usePlace();
  const { view, params } = useRoute();
  const [found, setFound] = useState([]);

  useEffect(() => {
    const cancel = new AbortController();
    const count = (instance) =>
      call("stats", {}, { instance, signal: cancel.signal }).then(
        ({ counts }) => counts[of] ?? 0,
        () => 0,
      );
    (async () => {
      const shared = await count("global"); // which every instance counts as its own
      const others = instances.filter((name) => name !== "global" && (project || name !== here));
      const places = [];
      for (const instance of others) {
        if (cancel.signal.aborted) return;
        places.push({ instance, total: (await count(instance)) - shared });
        setFound(places.filter(({ total }) => total > 0).sort((a, b) => b.total - a.total));
      }
    })();
    return () => cancel.abort();
  }, [of]);

  const link = ({ instance, total }, at) =>
    html`${at > 0 && ", "}<a href=${href(view, { instance, project: null, tab: params.tab })}
        >${number(total)} in ${instance === here ? "other projects" : instance}</a
      >`;
  const more = found.length - MOST_SHOWN;
  if (!found.length) return null;
  return html`<p>
    Elsewhere: ${found.slice(0, MOST_SHOWN).map(link)}${more > 0 && `, and ${more} more instances`}.
  </p>`;
}
