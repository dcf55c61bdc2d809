import { useMemo } from "./preact.js";
import { store } from "./store.js";

export const theme = store(document.documentElement.dataset.theme);
const systemIsDark = store(null);
matchMedia("(prefers-color-scheme: dark)").onchange = ({ matches }) => systemIsDark.set(matches);

export function setTheme(name) {
  localStorage.setItem("theme", name);
  document.documentElement.dataset.theme = name;
  theme.set(name);
}

/** Design tokens as plain colours, for a canvas. A new object whenever the theme changes. */
export function useColors(...names) {
  return useMemo(() => {
    const probe = document.body.appendChild(document.createElement("span"));
    const colors = names.map((name) => {
      probe.style.color = `var(--${name})`;
      return [name, getComputedStyle(probe).color];
    });
    probe.remove();
    return Object.fromEntries(colors);
  }, [theme.use(), systemIsDark.use()]);
}

const styles = {};

export function loadStyle(path) {
  return (styles[path] ??= new Promise((onload, reject) => {
    const onerror = () => reject(new Error(`${path} could not be loaded.`));
    const link = { rel: "stylesheet", href: `/static/${path}`, onload, onerror };
    document.head.append(Object.assign(document.createElement("link"), link));
  }));
}
