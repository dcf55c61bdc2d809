// Reload, Back and Forward return to where the page was scrolled. A browser gives up on that before
// a view has its data.
const QUIET_MS = 400;
let entry = null;
let sought = null;

history.scrollRestoration = "manual";

const note = () => entry && sessionStorage.setItem(`scroll ${entry}`, sought ?? scrollY);

/** Call whenever the address has changed, while the old view is still on the page. */
export function followHistory() {
  if (entry && history.state?.entry === entry) return;
  note();
  if (!history.state?.entry) history.replaceState({ entry: crypto.randomUUID() }, "");
  entry = history.state.entry;
  const noted = sessionStorage.getItem(`scroll ${entry}`);
  sought = noted && Number(noted);
  hold(entry, performance.now());
}

/** Keeps to the position until the view has finished loading, or the user takes over. */
function hold(heldEntry, busyAt) {
  requestAnimationFrame((now) => {
    if (sought === null || entry !== heldEntry) return;
    scrollTo(0, sought);
    const isBusy = !document.querySelector("main") || document.querySelector("[aria-busy=true]");
    if (!isBusy && now - busyAt > QUIET_MS) sought = null;
    else hold(entry, isBusy ? now : busyAt);
  });
}

for (const input of ["wheel", "touchmove", "pointerdown", "keydown"]) {
  addEventListener(input, () => (sought = null), { capture: true, passive: true });
}
addEventListener("pagehide", note);
followHistory();
