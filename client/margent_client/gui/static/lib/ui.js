// All that a view usually needs. Markdown and charts are imported where they are used.
export * from "./components.js";
export { useDraft } from "./drafts.js";
export { Elsewhere } from "./elsewhere.js";
export * from "./format.js";
export * from "./operations.js";
export { confirm, Dialog, toast } from "./overlays.js";
export { usePlace } from "./place.js";
export * from "./plans.js";
export * from "./preact.js";
export { href, navigate, setParams, useRoute } from "./route.js";
export { loadStyle, theme, useColors } from "./styling.js";
