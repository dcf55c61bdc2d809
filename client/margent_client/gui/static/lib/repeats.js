// A double click or a held key acts once, whatever has moved under it meanwhile.
const CONTROLS = "a, button, label, summary, [type=checkbox], [type=radio]";
const FIELDS = "textarea, input:not([type=checkbox], [type=radio])";
const MOVES = /^(Arrow.+|Page.+|Home|End|Tab)$/;

function onClick(event) {
  const control = event.target.closest(CONTROLS);
  if (event.detail < 2 || !control || control.closest("[data-repeats]")) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

function onKeyDown(event) {
  const { key, target } = event;
  if (!event.repeat || MOVES.test(key)) return;
  const isNewLine = target.matches("textarea") && !event.ctrlKey && !event.metaKey;
  const activates = key === "Escape" || (key === "Enter" && !isNewLine);
  if (activates) event.preventDefault();
  if (activates || !target.matches(FIELDS)) event.stopImmediatePropagation();
}

addEventListener("click", onClick, { capture: true });
addEventListener("keydown", onKeyDown, { capture: true });
