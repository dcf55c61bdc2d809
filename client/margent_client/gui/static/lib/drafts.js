// What was typed and not yet stored. It outlives its form, until the tab closes.
import { currentPlace } from "./place.js";
import { useState } from "./preact.js";

const keyOf = (name) => `draft ${currentPlace().instance} ${name}`;

/** As `useState`, for any JSON. Setting null drops the draft, which gives `blank` again. */
export function useDraft(name, blank = "") {
  const [, redraw] = useState();
  const key = keyOf(name);
  const get = () => JSON.parse(sessionStorage.getItem(key)) ?? blank;
  const set = (next) => {
    const draft = typeof next === "function" ? next(get()) : next;
    if (draft === null) sessionStorage.removeItem(key);
    else sessionStorage.setItem(key, JSON.stringify(draft));
    redraw({});
  };
  return [get(), set];
}
