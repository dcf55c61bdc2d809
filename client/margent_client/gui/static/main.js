import { Empty, Page, Problem } from "./lib/components.js";
import { label } from "./lib/format.js";
import { Overlays } from "./lib/overlays.js";
import { catalogue, currentPlace, loadPlaces, usePlace } from "./lib/place.js";
import { html, render, useEffect, useErrorBoundary, useState } from "./lib/preact.js";
import { href, navigate, route, setParams, useRoute } from "./lib/route.js";
import { outage, recoveries } from "./lib/server.js";
import { loadStyle, setTheme, theme } from "./lib/styling.js";

// Each is views/NAME.js, whose default export is its component, and views/NAME.css.
const GROUPS = [
  ["overview", "search"],
  ["memories", "review", "pitfalls", "todos"],
  ["conversations", "graphs", "documents"],
  ["settings", "commands"],
];

const NotFound = () =>
  html`<${Page} title="No such page">
    <${Empty} title="This address leads nowhere">
      <a href=${href("overview")}>Go to the overview</a>
    <//>
  <//>`;

let hasLostFiles = false;

async function loadView(name) {
  if (!GROUPS.flat().includes(name)) return NotFound;
  const [module] = await Promise.all([
    import(`./views/${name}.js`),
    loadStyle(`views/${name}.css`),
  ]).catch((error) => {
    hasLostFiles = true;
    throw error;
  });
  return module.default;
}

function View({ name, params }) {
  const [{ Loaded, failure }, setState] = useState({});
  const trouble = outage.use();
  const [fault] = useErrorBoundary((error) => console.error(error));
  useEffect(() => {
    document.title = `${label(name)} · Margent`;
    scrollTo(0, 0);
    const checked = loadPlaces(); // which also finds out whether the server has stopped
    loadView(name).then(
      (Loaded) => setState({ Loaded }),
      (failure) => checked.then(() => setState({ failure })),
    );
  }, []);
  if (failure && trouble) return html`<${Page} title=${label(name)} />`;
  const error = failure ?? fault;
  if (error) return html`<${Problem} error=${error} retry=${() => location.reload()} />`;
  return Loaded ? html`<${Loaded} params=${params} />` : html`<p aria-busy="true"></p>`;
}

const Choice = ({ name, value, options, onChoose }) =>
  html`<div class="choice">
    <label for="choose-${name}">${name}</label>
    <select id="choose-${name}" value=${value} onChange=${({ target }) => onChoose(target.value)}>
      ${options.map(([value, text = value]) => html`<option value=${value}>${text}</option>`)}
    </select>
  </div>`;

const optionOf = ({ id, name, has_folder }) => [id, has_folder ? name : `${name} (no folder)`];

function Margin() {
  const { view, params } = useRoute();
  const { instance, instances, project, projects } = usePlace();
  // What was typed carries over to another place. An id or a page number would not.
  const move = (place) => navigate(view, { q: params.q, tab: params.tab, op: params.op, ...place });
  const link = (name) =>
    html`<a href=${href(name)} aria-current=${name === view ? "page" : undefined}>
      ${label(name)}${name === "search" && html`<kbd aria-hidden="true">/</kbd>`}
    </a>`;
  return html`<header class="margin">
    <a class="brand" href=${href("overview")}><img src="/static/icon.svg" alt="" />Margent</a>
    <div class="place">
      <${Choice}
        name="Instance"
        value=${instance}
        options=${instances.map((name) => [name])}
        onChoose=${(instance) => move({ instance, project: null })}
      />
      <${Choice}
        name="Project"
        value=${project?.id ?? ""}
        options=${[["", "All projects"], ...projects.map(optionOf)]}
        onChoose=${(project) => move({ instance, project })}
      />
    </div>
    <nav aria-label="Views">${GROUPS.map((names) => html`<div>${names.map(link)}</div>`)}</nav>
    <div class="theme">
      <${Choice}
        name="Theme"
        value=${theme.use()}
        options=${["system", "light", "dark"].map((name) => [name, label(name)])}
        onChoose=${setTheme}
      />
    </div>
  </header>`;
}

function App() {
  const { view, params } = useRoute();
  const { instance, project } = usePlace();
  const trouble = outage.use();
  // A browser does not ask again for a module that failed to load.
  useEffect(() => void (hasLostFiles && location.reload()), [recoveries.use()]);
  const skip = (event) => {
    event.preventDefault();
    document.querySelector("main").focus();
  };
  return html`<a class="skip" href="#main" onClick=${skip}>Skip to the content</a>
    <${Margin} />
    <main id="main" tabindex="-1">
      ${trouble && html`<p class="notice bad outage" role="alert">${trouble}</p>`}
      <${View} key=${[view, instance, project?.id].join()} name=${view} params=${params} />
    </main>
    <${Overlays} />`;
}

addEventListener("focus", () => catalogue.get() && loadPlaces()); // a terminal may have changed them

addEventListener("keydown", (event) => {
  const isTyping = event.target.closest("input, textarea, select, dialog");
  if (event.key !== "/" || isTyping || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (route.get().view === "search") document.querySelector("main [type=search]")?.focus();
  else navigate("search");
});

try {
  loadView(route.get().view);
  await loadPlaces();
  // So that a bookmark means the same wherever `gui` is started.
  setParams({ instance: currentPlace().instance }, { replace: true });
  render(html`<${App} />`, document.body);
} catch (error) {
  render(html`<main><${Problem} error=${error} /></main>`, document.body);
}
