// Addresses are #/view?name=value. Opening one never changes anything that is stored.
import { followHistory } from "./scrolling.js";
import { store } from "./store.js";

function read() {
  const [path, ...query] = location.hash.replace(/^#\/?/, "").split("?");
  const params = Object.fromEntries(new URLSearchParams(query.join("?")));
  return { view: path || "overview", params };
}

export const route = store(read());
export const useRoute = route.use;
addEventListener("hashchange", arrive);

function arrive() {
  followHistory();
  route.set(read());
}

/** A view's address, in the current instance and project unless `params` names others. */
export function href(view, params = {}) {
  const { instance, project } = route.get().params;
  const given = Object.entries({ instance, project, ...params });
  const query = String(new URLSearchParams(given.filter(([, value]) => value || value === 0)));
  return `#/${view}${query && "?"}${query}`;
}

export function navigate(view, params, { replace = false } = {}) {
  if (replace) history.replaceState(history.state, "", href(view, params));
  else history.pushState(null, "", href(view, params));
  arrive();
}

/** Changes some of the current view's parameters. An empty value removes one. */
export function setParams(changes, options) {
  const { view, params } = route.get();
  navigate(view, { ...params, ...changes }, options);
}
