"""Which project here another machine's project is. Each machine keeps its own ids and instances."""

from margent_daemon.projects import registry
from margent_daemon.projects.peer_projects import Known
from margent_daemon.projects.registry import Project, Use
from margent_daemon.runtime.call import Call
from margent_daemon.store.stores import REGISTRY, name_from
from margent_daemon.transfer.sync.remote_format import About, Index


class Projects:
    def __init__(self, call: Call, index: Index) -> None:
        self._call = call
        self._index = index
        wanted = registry.checkouts(call.registry(), "claimed OR projects.remote IS NULL")
        for checkout in wanted:
            call.core.projects.identify(checkout)  # a hook that met it had no time to
        for project in {checkout.project.id for checkout in wanted}:
            call.core.projects.look_again(project)
        call.commit()
        db = call.registry()
        self._machine = registry.machine(db)
        self._known = Known(db, call.home)
        self._here = self._known.projects
        self._ours: dict[str, str] = dict(db.execute("SELECT theirs, ours FROM sync_projects"))
        self.has_returned = False  # a project whose records were being left out
        left_out = db.execute("SELECT id, project FROM sync_left_out").fetchall()
        self.left_out = {id_ for id_, _ in left_out}
        forgotten = {project for _, project in left_out if project}
        filled = {each.project.id for each in registry.checkouts(db, "use >= ?", Use.FILLED)}
        for theirs, about in index.projects.items():
            ours = self._ours.get(theirs)
            if ours in self._here or not (found := self._match(theirs, about)):
                continue
            if found.id in filled or ours not in forgotten:  # a session undoes no forgetting
                self.has_returned |= ours is not None
                self._pair(theirs, found.id)
        self.renamed = {theirs: ours for theirs, ours in self._ours.items() if theirs != ours}

    def own_instance(self, id_: str | None) -> str | None:
        return self._here[id_].instance if id_ in self._here else None

    def was_removed(self, id_: str | None) -> bool:
        return id_ not in self._here and id_ in self._ours.values()

    def instances(self) -> set[str]:
        return {project.instance for project in self._here.values() if project.claimed}

    def adopt(self, id_: str) -> str | None:
        """The instance for its records. A project that has no folder here yet waits for one."""
        if id_ not in self._here and id_ in self._index.projects and not self.was_removed(id_):
            self._add(id_, self._index.projects[id_])
        project = self._here.get(self.renamed.get(id_, id_))
        if project and not project.claimed:
            with self._call.core.stores.open(REGISTRY).writing() as db:
                registry.bind(db, project.id, project.instance)
            self._here[project.id] = project._replace(claimed=True)
        return project.instance if project else None

    def describe(self, id_: str | None) -> None:
        """Describes a project whose records are being sent, or were, for other machines."""
        if id_ not in self._here:
            return
        about, known = self._about(self._here[id_]), self._index.projects.get(id_)
        is_ours = known and known.machine == self._machine
        if not known or is_ours or (about.root_commit and not known.root_commit):
            self._index.describe(id_, about)
        if self._ours.get(id_) != id_:
            self._pair(id_, id_)

    def _about(self, project: Project) -> About:
        identity = self._known.identity_of(project)
        return About(project.name, self._machine, project.instance, *identity)

    def _match(self, theirs: str, about: About) -> Project | None:
        apart = {self._ours.get(id_, id_) for id_ in self._from(about.machine)}
        return self._known.match(theirs, about, apart)

    def _from(self, machine: str) -> dict[str, About]:
        return {id_: each for id_, each in self._index.projects.items() if each.machine == machine}

    def _add(self, id_: str, about: About) -> None:
        instance = self._instance_for(about)
        project = Project(id_, about.name, instance, about.remote, about.root_commit, claimed=True)
        with self._call.core.stores.open(REGISTRY).writing() as db:
            self._known.add(db, project, about)
        self._pair(id_, id_)
        for theirs, other in self._index.projects.items():
            if theirs not in self._ours and self._match(theirs, other) == project:
                self._pair(theirs, id_)
                self.renamed[theirs] = id_

    def _instance_for(self, about: About) -> str:
        """Chooses the instance of the projects that share its own elsewhere, or a new one."""
        for id_, other in self._from(about.machine).items():
            if other.instance == about.instance and (own := self.own_instance(self._ours.get(id_))):
                return own
        return self._known.free_instance(name_from(about.instance))

    def _pair(self, theirs: str, ours: str) -> None:
        self._ours[theirs] = ours
        with self._call.core.stores.open(REGISTRY).writing() as db:
            db.execute("REPLACE INTO sync_projects VALUES (?, ?)", (theirs, ours))
