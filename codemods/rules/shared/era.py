"""Which Airflow the code was written for, weighed from its pins and from code that runs on only one.

docs/settings.md has the decisions as a table. `_evidence` keeps them true across our own rewrites.
"""

from functools import cached_property

from codemods.airflow.context_keys import REMOVED_KEYS
from codemods.airflow.moves import canonical, lookup
from codemods.core.spans import Site, Symbol
from codemods.facts.pipeline import options_of
from codemods.model.graph import DagNode
from codemods.model.project import Project
from codemods.model.reminders import ELSEWHERE, QUESTION, Reminders
from codemods.rules.shared.call_sites import CALLED_DIFFERENTLY
from codemods.rules.shared.schedule_kinds import Kind, is_kept, kind_of

_OF_DAGS = {"schedule_interval", "timetable", "concurrency", "fail_stop"}
_OF_DAGS |= {"default_view", "orientation", "full_filepath"}
_OF_TASKS = {"provide_context", "task_concurrency"}
_TAKEN_FOR_3 = (
    "The project pins Airflow 3 and has no code that needs 2, so its schedules stay as they are. "
    "If the DAGs last ran on Airflow 2, give --assume-airflow2."
)
_MARKS_OF_A_MIGRATION = ("schedule", "arguments", "arguments" + ELSEWHERE, "airflowignore" + ELSEWHERE)
_TELLING_KEYS = REMOVED_KEYS - {"conf", "test_mode"}


def statement_of(dag: DagNode) -> Site:
    return Site(dag.fact.site.path, dag.fact.statement)


def is_airflow2(project: Project, dag: DagNode, rule: str) -> bool | None:
    """Whether `rule` should take a DAG to mean what it meant on Airflow 2. None if only the user can tell."""
    return project.shared(Era).verdict(dag, rule)


class Era:
    def __init__(self, project: Project) -> None:
        self._project, self.reminders = project, Reminders(project.files)
        self._real = {path: file for path, file in project.files.items() if not file.is_test}
        self._verdicts: dict[tuple[DagNode, str], bool | None] = {}
        self._marked: dict[str, bool] = {}
        imports = (
            (path, each) for path, file in self._real.items() for each in file.imports if not each.guard
        )
        self.on_sdk = {path for path, each in imports if each.target.startswith("airflow.sdk")}

    def verdict(self, dag: DagNode, rule: str) -> bool | None:
        if self._project.settings.assume_airflow2 is not None:
            return self._project.settings.assume_airflow2
        if (dag, rule) not in self._verdicts:
            is_marked = self.is_marked(rule + ELSEWHERE) or self.reminders.above(statement_of(dag), rule)
            self._verdicts[dag, rule] = True if is_marked else self._weighed(dag)
        return self._verdicts[dag, rule]

    def is_marked(self, topic: str) -> bool:
        if topic not in self._marked:
            self._marked[topic] = any(self.reminders.anywhere(topic))
        return self._marked[topic]

    def _weighed(self, dag: DagNode) -> bool | None:
        pins = self._project.pins
        majors, site, is_asked = pins.majors(dag.file), pins.site_of(dag.file), self.is_marked(QUESTION)
        if 3 not in majors and site not in self._sites_on_sdk:
            return True
        is_underway = self.is_underway and not is_asked
        paths = {dag.file, *(each.path for each in dag.fact.inlets)} if is_underway else {dag.file}
        untouched = paths - self.on_sdk
        has_old_code = any(path in self.only_on_2 or self._has_old_imports(path) for path in untouched)
        is_behind = has_old_code or (dag.file in untouched and _has_bare_schedule(self._project, dag))
        if is_behind and 3 not in majors and (majors or is_underway or untouched & self.only_on_2):
            return True
        if self._looks_migrated and not is_behind and not is_asked:
            return False
        is_half_done = has_old_code and (is_underway or not majors)
        is_pinned_to_2 = majors == {2} or (2 in majors and is_behind)
        if is_asked or is_half_done or is_pinned_to_2 or site in self._sites_on_2:
            return None
        if has_old_code and _has_bare_schedule(self._project, dag):
            self._project.notes[_TAKEN_FOR_3] = None
        return False

    @cached_property
    def _sites_on_sdk(self) -> set[str]:
        return set(map(self._project.pins.site_of, self.on_sdk))

    @cached_property
    def _sites_on_2(self) -> set[str]:
        return set(map(self._project.pins.site_of, self.only_on_2))

    @cached_property
    def is_underway(self) -> bool:
        """Whether part of the project has been migrated as `fix` does it."""
        return self._looks_migrated or any(map(self.is_marked, _MARKS_OF_A_MIGRATION))

    @cached_property
    def _looks_migrated(self) -> bool:
        """Whether the DAGs on airflow.sdk write out Airflow 2's intervals and catchup."""
        project = self._project
        dags = [dag for dag in project.dags if dag.file in self._real and not dag.trace.orphan_of]
        if any(_has_bare_schedule(self._project, dag) and dag.file in self.on_sdk for dag in dags):
            return False
        return any(
            dag.schedule
            and "interval" in map(kind_of, options_of(dag.schedule.value))
            and not self.on_sdk.isdisjoint((dag.file, dag.fact.site.path))
            and (dag.given("catchup") or project.old_site.catches_up(dag.file) is False)
            for dag in dags
        )

    def _has_old_imports(self, path: str) -> bool:
        imports = (each.target for each in self._project.files[path].imports if not each.guard)
        moved = (each for each in imports if (move := lookup(each, "3.0")) and move.new)
        return any(not canonical(each).startswith(CALLED_DIFFERENTLY) for each in moved)

    @cached_property
    def only_on_2(self) -> set[str]:
        """The files that DAGs rely on and that would fail on any Airflow 3."""
        project = self._project
        dags = [dag for dag in project.dags if dag.file in self._real]
        found = {
            dag.file for dag in dags if not dag.fact.foreign and _OF_DAGS & dag.fact.arguments.entries.keys()
        }
        found.update(
            task.file for dag in dags for task in dag.tasks if _OF_TASKS & task.fact.arguments.entries.keys()
        )
        for path in {
            each for dag in dags for each in (dag.file, *project.files[dag.file].depends_on)
        } & self._real.keys():
            imports = (each.target for each in self._real[path].imports if not each.guard and not each.scope)
            if any(all(_fails(each, target) for target in ("3.0", "3.3")) for each in imports):
                found.add(path)
        for typed, is_certain in project.context.readings:
            if typed.key in _TELLING_KEYS and is_certain and typed.use.how == "read":
                found.update(dag.file for dag in project.users_of(typed).dags)
        for path, function, parameter, role in project.context.named_keys:
            if parameter.name in _TELLING_KEYS and role.is_certain and not parameter.default:
                found.update(dag.file for dag in project.usage.of_code(Symbol(path, function.key)).dags)
        return found & self._real.keys()


def _fails(dotted: str, target: str) -> bool:
    move = lookup(dotted, target)
    return move is not None and move.status == "fails"


def shifted_kinds(project: Project, dag: DagNode) -> set[Kind]:
    """The kinds of schedule whose dates Airflow 3 would move."""
    had_intervals = project.old_site.setting("create_cron_data_intervals", dag.file).value == "True"
    return {"cron", "delta"} if had_intervals else {"delta"}


def _has_bare_schedule(project: Project, dag: DagNode) -> bool:
    """Whether it surely has one that the two Airflows read differently."""
    if is_kept(dag):
        return False
    if dag.schedule:
        return not shifted_kinds(project, dag).isdisjoint(map(kind_of, options_of(dag.schedule.value)))
    return not dag.fact.arguments.open and any(dag.given(each) for each in ("start_date", "default_args"))
