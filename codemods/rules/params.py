"""Declare each key that is read from `dag_run.conf` as a Param, and read it from `params`.

It decides per DAG and key, over Python, Jinja strings and template files, and rewrites every read of a
key or none. A literal default becomes the Param's. A default that is computed stays where it was, behind
`Param(None)`. `conf["k"]` that every run of an unscheduled DAG must reach becomes a required Param.

No type is declared, so no trigger that worked is refused; `--typed-params` adds the type that a default
implies, unless a TriggerDagRunOperator in the project sends something else. The trigger form sends every
declared key, so a key stays, with advice, where its presence is tested or its defaults differ, and all of
a DAG's keys stay where its conf is tested for emptiness, used whole or written to.
"""

import json
from collections.abc import Iterable, Iterator
from typing import TypeVar

from codemods.facts.pipeline import Keyed, Listed, Made, Moment, Named, Value
from codemods.facts.syntax import Site
from codemods.findings import Finding, finding
from codemods.model.graph import DagNode, TaskNode
from codemods.model.project import Project, grouped
from codemods.rewrite.edits import Edit
from codemods.rules._declarations import REQUIRED, Slot, as_json, declared, declaring, slot_of, type_of
from codemods.rules._param_reads import Read, Source, rewriting, source_for
from codemods.rules._timing import kinds_of

BEFORE = """
@dag(schedule=None)
def firing():
    @task
    def plan(**context):
        conf = context["dag_run"].conf or {}
        return conf.get("kiln", "north")
"""
AFTER = """
@dag(schedule=None, params={"kiln": Param("north")})
def firing():
    @task
    def plan(**context):
        params = context["params"]
        return params["kiln"]
"""

_Item = TypeVar("_Item")
_WHOLE = {
    "truth": "is tested for emptiness",
    "whole": "is used as a whole",
    "write": "is written to",
    "computed": "is read by a computed key",
}
_BY_HAND = "Declare the Param by hand if that is acceptable."
_NOTE = "Params read a run's conf only while [core] dag_run_conf_overrides_params is True, its default."


class _Declined(Exception):
    """Declaring the key could change a run. The message says why, and what a person can do."""


def find(project: Project) -> Iterator[Finding]:
    yield from _Params(project).findings()
    for dag in project.dags:
        yield from _not_json(dag)


def _not_json(dag: DagNode) -> Iterator[Finding]:
    table = dag.value("params")
    for key, given in table.entries.items() if isinstance(table, Keyed) else ():
        value = given.value
        if isinstance(value, Made) and value.dotted == "airflow.sdk.Param":
            value = value.arguments[0] if value.arguments else value.keywords.get("default")
        if isinstance(value, Moment) or (isinstance(value, Made) and value.dotted == "datetime.timedelta"):
            message = (
                f"The default of the Param {key!r} is not JSON, which Airflow 3 refuses. Give it as a string."
            )
            yield finding(
                given.written.site if given.written else dag.fact.site, "breaks", message, dags=(dag.name,)
            )


def _connected(items: list[_Item], links: Iterable[Iterable[object]]) -> list[list[_Item]]:
    """Group the items that share a link, directly or through others."""
    groups: list[tuple[set[object], list[_Item]]] = []
    for item, own in zip(items, map(set, links), strict=True):
        touching = [group for group in groups if not own.isdisjoint(group[0])]
        groups = [group for group in groups if own.isdisjoint(group[0])]
        groups.append(
            (
                own.union(*(group[0] for group in touching)),
                [*(i for group in touching for i in group[1]), item],
            )
        )
    return [members for _, members in groups]


class _Params:
    def __init__(self, project: Project) -> None:
        self._project = project
        context = project.context
        readings = [each for each in context.readings if not project.files[each.path].is_test]
        uses = [Read(each, each.access.conf, context.users(each)) for each in readings if each.access.conf]
        self._uses = sorted(uses, key=lambda read: (read.reading.path, read.use.span))
        self._by_dag = grouped(
            ((dag, read) for read in uses for dag in read.users.dags), lambda pair: pair[0]
        )
        self._slots = {dag: slot_of(dag) for dag in project.dags} if uses else {}
        self._sharing = grouped(self._slots, self._slots.__getitem__)
        of_params = (
            (dag, r) for r in readings if uses and r.key == "params" for dag in context.users(r).dags
        )
        self._params_reads = grouped(of_params, lambda pair: pair[0])
        self._sources: dict[int, Source] = {}
        self._defaults: dict[int, str] = {}
        self._new: dict[Slot, dict[str, tuple[str, bool]]] = {}

    def findings(self) -> Iterator[Finding]:
        reads = [read for read in self._uses if read.use.kind in ("get", "require")]
        converted: list[Read] = []
        for key, same_key in grouped(reads, lambda read: read.use.key).items():
            for group in _connected(same_key, map(self._places, same_key)):
                try:
                    self._decide(key, group)
                    converted += group
                except _Declined as reason:
                    yield from (
                        self._finding(read, f"conf[{key!r}] does not become a Param: {reason}")
                        for read in group
                    )
        for read in self._uses:
            if read.use.kind in _WHOLE:
                yield self._finding(
                    read,
                    f"The conf {_WHOLE[read.use.kind]} here, so no key of it becomes a Param. Read it by literal keys.",
                )
            elif read.use.kind == "presence":
                yield self._finding(
                    read,
                    f"conf[{read.use.key!r}] does not become a Param: a declared key is always present. Test for None instead.",
                )
        converted.sort(key=lambda read: (read.reading.path, read.use.span))
        # Reads that share a declaration or a function are rewritten together or not at all.
        links = ([*self._places(read), (read.reading.path, read.reading.access.owner)] for read in converted)
        for group in _connected(converted, links):
            self._project.notes[_NOTE] = None
            group.sort(key=lambda read: (read.reading.path, read.use.span))
            edits = list(rewriting(self._project, group, self._sources, self._defaults))
            order = dict.fromkeys(read.use.key for read in group)
            for slot in dict.fromkeys(place for read in group for place in self._places(read)):
                new = self._new.get(slot, {}) if slot else {}
                edits += (
                    declaring(slot, {key: new[key] for key in order if key in new}) if slot and new else []
                )
            for read in group:
                yield self._finding(read, f"conf[{read.use.key!r}] can be a declared Param.", edits)

    def _places(self, read: Read) -> list[Slot | None]:
        return [slot for dag in read.users.dags if (slot := self._slots.get(dag))]

    def _finding(self, read: Read, message: str, edits: Iterable[Edit] = ()) -> Finding:
        use, default, differs = read.use, self._defaults.get(id(read)), ""
        if default == REQUIRED:
            differs = f"A trigger without {use.key!r}, whose run would have failed, is now refused. So is one that gives null."
        elif default == "null" and use.default_json != "null" and not use.null_takes_default:
            differs = f"An explicit null for {use.key!r} now takes the default too."
        if default and self._project.symbols.is_tested(f"{read.reading.path}:{read.reading.access.owner}"):
            differs = f"{differs} Tests that call this code must now give it params.".lstrip()
        message = f"{message} {differs}".rstrip()
        return finding(
            Site(read.reading.path, use.span),
            "modernize",
            message,
            *edits,
            differs=differs,
            dags=read.users.dag_names,
        )

    def _decide(self, key: str, reads: list[Read]) -> None:
        """For the reads of one key that share DAGs."""
        project = self._project
        if project.old_site.consult("dag_run_conf_overrides_params").value != "True":
            raise _Declined(
                "the site sets dag_run_conf_overrides_params to False, so params ignore the conf. Keep it."
            )
        sources = {id(read): self._source(read) for read in reads}
        slots = list(dict.fromkeys(slot for read in reads for slot in self._places(read) if slot))
        dags = [dag for slot in slots for dag in self._sharing[slot]]
        tasks = [task for read in reads for task in (*read.users.tasks, *read.users.callback_tasks)]
        for dag in dags:
            self._check_uses(dag, key, reads[0].reading.path)
        existing = {
            dag: list(declared(dag, [task for task in tasks if task.dag is dag], key)) for dag in dags
        }
        default = self._default(reads, dags, {value for each in existing.values() for value, _ in each})
        for dag in dags:
            self._check_params_reads(dag, key, default, reads[0].reading.path, bool(existing[dag]))
        for slot in slots:
            has_it = {any(is_own for _, is_own in existing[dag]) for dag in self._sharing[slot]}
            if len(has_it) > 1 or (slot.path not in project.named and has_it == {False}):
                raise _Declined(
                    f"its DAG is declared in {project.where(Site(slot.path, slot.holder), '')}, which is shared or was not named. {_BY_HAND}"
                )
        is_typed = project.settings.typed_params and self._may_type(key, default, dags, reads)
        for slot in slots:
            if not any(is_own for _, is_own in existing[self._sharing[slot][0]]):
                self._new.setdefault(slot, {})[key] = (default, is_typed)
        self._sources |= sources
        self._defaults |= dict.fromkeys(sources, default)

    def _source(self, read: Read) -> Source:
        reading, users, project = read.reading, read.users, self._project
        where = project.where(reading.site, "")
        if not reading.is_certain or reading.key != "dag_run":
            raise _Declined(f"at {where} it cannot be shown to be the conf of the task's own run. {_BY_HAND}")
        if not users.dags or not users.complete:
            raise _Declined(f"not every DAG that uses {where} can be found. {_BY_HAND}")
        if users.callback_dags:
            raise _Declined(
                f"a DAG's callback reads it at {where}, and may be given another run's params. Keep it."
            )
        if not all(map(self._slots.get, users.dags)):
            raise _Declined(f"its DAG's params cannot be resolved. {_BY_HAND}")
        if reading.path not in project.named:
            raise _Declined(f"it is also read at {where}. Name that file too.")
        if any(task.is_isolated and task.value("expect_airflow", True) is not True for task in users.tasks):
            raise _Declined("a task without Airflow in its environment is given no params. Keep it.")
        source = reading.access.editable and source_for(project, read)
        if not source:
            raise _Declined(
                f"the run's params are not within reach at {where}, or the read cannot be edited there. {_BY_HAND}"
            )
        return source

    def _check_uses(self, dag: DagNode, key: str, path: str) -> None:
        """The trigger form sends every declared key, which these uses would notice."""
        for _, other in self._by_dag.get(dag, ()):
            where = self._project.where(Site(other.reading.path, other.use.span), path)
            if other.use.kind in _WHOLE and other.reading.key == "dag_run":
                raise _Declined(
                    f"the conf {_WHOLE[other.use.kind]} at {where}, and the form would send every declared key. Read it by literal keys there."
                )
            if other.use.kind == "presence" and other.use.key == key:
                raise _Declined(
                    f"its presence is tested at {where}, and the form would always send it. Test for None there."
                )
        for site in {site for task in dag.tasks for site in task.fact.templates}:
            for template in self._project.files[site.path].templates:
                if template.span == site.span and "dag_run" in template.unparsed:
                    raise _Declined(
                        f"the template at {self._project.where(site, path)} uses dag_run and cannot be parsed. {_BY_HAND}"
                    )

    def _check_params_reads(self, dag: DagNode, key: str, default: str, path: str, is_declared: bool) -> None:
        """Code that already reads `params` would see the new key."""
        for _, reading in self._params_reads.get(dag, ()) if not is_declared else ():
            step, where = reading.rest[0] if reading.rest else None, self._project.where(reading.site, path)
            if step is None or not step.name or (step.kind == "attribute" and hasattr(dict, step.name)):
                if reading.access.ending != "compared" or key in reading.access.compared_with:
                    raise _Declined(
                        f"params is used as a whole at {where}, and the new key would flow into it. {_BY_HAND}"
                    )
            elif step.name == key:
                fallback = (
                    step.call.arguments[1].value if step.call and len(step.call.arguments) > 1 else None
                )
                if (
                    step.kind != "get"
                    or (fallback and fallback.kind != "constant")
                    or json.dumps(fallback and fallback.constant) != default
                ):
                    raise _Declined(
                        f"params[{key!r}] is already read at {where}, with another default. Make the two agree."
                    )

    def _default(self, reads: list[Read], dags: list[DagNode], existing: set[str | None]) -> str:
        """The one default under which every read gives what it gave."""
        allowed: list[list[str]] = []
        is_lenient = all(
            dag.value("template_undefined") == Named("jinja2.Undefined")
            and not dag.value("render_template_as_native_obj")
            for dag in dags
        )
        for read in reads:
            use = read.use
            if use.kind == "require":
                allowed.append(["null"] if use.blank_if_missing and is_lenient else [REQUIRED])
            else:
                allowed.append([use.default_json or "null", *(["null"] if use.null_takes_default else [])])
        common = [each for each in allowed[0] if all(each in others for others in allowed)]
        if not common:
            raise _Declined("its reads do not agree on a default. Give them the same one.")
        if existing:
            common = [each for each in common if existing == {each}]
            if not common:
                raise _Declined(
                    "a Param of that name is already declared, with a default that is not known to be the same. Read it from params by hand."
                )
        if common[0] == REQUIRED:
            if any(kinds_of(self._project, dag) != {"none"} for dag in dags):
                raise _Declined(
                    "it has no default, and a scheduled DAG cannot have a required Param. Give the read a default."
                )
            if not all(
                any(read.use.always and self._always_runs(read, dag) for read in reads) for dag in dags
            ):
                raise _Declined(
                    "it has no default, and a required Param would refuse runs that never read it. Give the read a default."
                )
        return common[0]

    def _always_runs(self, read: Read, dag: DagNode) -> bool:
        """Whether every run of the DAG gets to the code of this read, and fails if that does."""
        reading = read.reading
        tasks = [
            task
            for task in read.users.tasks
            if task.dag is dag and not task.fact.region and not task.fact.mapped
        ]
        if not reading.template:
            direct = self._project.context.tasks_by_function.get(f"{reading.path}:{reading.access.scope}", ())
            tasks = [task for task in tasks if task in direct]
        if dag.fact.escaped or any(
            each.trigger_rule != "all_success" or each.fact.escaped for each in dag.tasks
        ):
            return False
        return any(not any(map(self._may_skip, task.walk(downwards=False))) for task in tasks)

    def _may_skip(self, task: TaskNode) -> bool:
        if (
            task.is_branch
            or task.is_short_circuit
            or task.fact.mapped
            or task.given("soft_fail")
            or task.given("skip_on_exit_code")
        ):
            return True
        project = self._project
        raisers = project.references("airflow.sdk.exceptions.AirflowSkipException")
        return any(
            task in project.usage.of_code(f"{file.path}:{each.scope}").tasks for file, each, _ in raisers
        )

    def _may_type(self, key: str, default: str, dags: list[DagNode], reads: list[Read]) -> bool:
        """Whether the default implies a type, and everything that the project sends has it."""
        wanted, ids = type_of(default), {dag.fact.dag_id for dag in dags}
        if wanted is None or any(read.use.null_takes_default for read in reads):
            return False
        for trigger in self._project.triggers:
            target, conf = trigger.value("trigger_dag_id"), trigger.value("conf")
            if conf is not None and (
                target in ids if isinstance(target, str) and as_json(target) and "{{" not in target else True
            ):
                if not isinstance(conf, Keyed) or conf.open:
                    return False
                if key in conf.entries and not _has_type(conf.entries[key].value, wanted):
                    return False
        return True


def _has_type(value: Value, wanted: str) -> bool:
    sent = as_json(value)
    if isinstance(value, Listed | Keyed):
        sent = "[]" if isinstance(value, Listed) else "{}"
    # A template may render as anything where native rendering is on.
    return (
        sent is not None
        and "{{" not in sent
        and type_of(sent) in (wanted, "integer" if wanted == "number" else wanted)
    )
