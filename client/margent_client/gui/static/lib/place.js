// The instance and project that the address chooses. The page acts as a terminal would in that
// project's folder, and names an instance only where no folder leads to it.
import { toast } from "./overlays.js";
import { route, setParams } from "./route.js";
import { exchange, fetchCatalogue } from "./server.js";
import { store } from "./store.js";

export const catalogue = store(null);
const known = store({ instances: [], projects: [] });
let loads = 0;
let hasSeenGiven = false;

export async function loadPlaces() {
  const load = ++loads;
  const [start, instances, projects] = await Promise.all([
    catalogue.get() ?? fetchCatalogue(),
    exchange({ op: "instances" }).catch(() => null),
    exchange({ op: "projects", fields: { all: true } }).catch(() => null),
  ]);
  if (load !== loads && catalogue.get()) return;
  const before = known.get();
  known.set({ ...before, ...instances?.data, ...projects?.data });
  if (!catalogue.get()) catalogue.set(start);
  if (instances && projects) leaveIfGone(before.projects);
}

/** Follows an instance that was renamed or merged, by where its projects are now. */
function leaveIfGone(earlier) {
  const { instance, project } = route.get().params;
  if (!instance || instanceNames().includes(instance)) return;
  const ids = [project, ...earlier.filter((each) => each.instance === instance).map(({ id }) => id)];
  const heir = known.get().projects.find(({ id }) => ids.includes(id))?.instance;
  setParams({ instance: heir ?? usualInstance() }, { replace: true });
  toast(`There is no instance ${instance} now. This is ${currentPlace().instance}.`);
}

/** With the one that `gui --instance` named, unless that was there and has gone since. */
function instanceNames() {
  const names = known.get().instances.map(({ name }) => name);
  const { instance: given } = catalogue.get();
  hasSeenGiven ||= names.includes(given);
  return [...new Set([...names, ...(given && !hasSeenGiven ? [given] : []), "global"])];
}

function usualInstance() {
  const { current, instances } = known.get();
  const { instance: given, is_home } = catalogue.get();
  if (instanceNames().includes(given)) return given;
  return (is_home && fullest(instances)) || current || "global";
}

const fullest = (instances) =>
  instances.filter(({ name }) => name !== "global").sort((a, b) => b.bytes - a.bytes)[0]?.name;

const asFolder = (path) => `${path.replaceAll("\\", "/")}/`; // as Windows spells it, too
const holdsStart = (root) => asFolder(catalogue.get().folder).startsWith(asFolder(root));
const startRoot = ({ folders }) => folders.find(holdsStart) ?? "";
const folderOf = (project) => startRoot(project) || project.home;
const nearestFirst = (a, b) =>
  startRoot(b).length - startRoot(a).length || b.has_folder - a.has_folder;
const among = (projects, wanted) => projects.find(({ id, name }) => [id, name].includes(wanted));

function placeOf(instance, chosen) {
  const projects = known.get().projects.filter((project) => project.instance === instance);
  const project = among(projects, chosen) ?? null;
  const working = project ?? projects.toSorted(nearestFirst)[0] ?? null;
  return {
    instance,
    instances: [...new Set([...instanceNames(), instance])],
    projects,
    project, // null for all of them
    working, // the one that paths and new memories belong to
    folder: working ? folderOf(working) : catalogue.get().folder,
  };
}

export function currentPlace() {
  const { params } = route.get();
  return placeOf(params.instance ?? usualInstance(), params.project);
}

export function usePlace() {
  route.use();
  known.use();
  return currentPlace();
}

/** The `folder` to ask from, and the `instance` to name if the folder's own is another. */
export function whereFor({ instance, project }) {
  const here = currentPlace();
  const place = !instance || instance === here.instance ? here : placeOf(instance);
  const own = among(place.projects, project) ?? among(known.get().projects, project);
  const acting = own ?? place.working;
  return {
    folder: own ? folderOf(own) : place.folder,
    instance: acting?.instance === place.instance ? null : place.instance,
  };
}

/** The project of a folder that `currentPlace` gave. */
export function projectAt(folder) {
  const { projects } = known.get();
  const exact = projects.find((project) => folderOf(project) === folder);
  return exact ?? projects.filter(startRoot).sort(nearestFirst)[0];
}

/** Whether an instance is still there, as of now. */
export async function exists(instance) {
  const { data } = await exchange({ op: "instances" });
  known.set({ ...known.get(), ...data });
  return instanceNames().includes(instance);
}
