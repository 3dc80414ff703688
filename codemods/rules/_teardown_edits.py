"""Writing a teardown: the markers on it and its setups, and the leaf that keeps failed work visible."""

import keyword
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from codemods.facts.pipeline import Spot, is_known
from codemods.facts.syntax import Definition, Span
from codemods.model.graph import TaskNode
from codemods.model.project import Project
from codemods.rewrite.edits import AddLines, Code, Edit, Quote, Replace, Use, Wrap, call, literal
from codemods.rules._keywords import dropping, editable

LEAF = "work_done"

_EMPTY = Use("airflow.providers.standard.operators.empty.EmptyOperator")
_COMMENT = "# {} fails the run when the work failed but its teardown succeeded."
_FLAG = "on_failure_fail_dagrun=True"


class Unwritable(Exception):
    """The code offers no place for the edit. The message says what a person can do."""


class Plan(NamedTuple):
    cleanup: TaskNode
    setups: list[TaskNode]
    work: list[TaskNode]  # whose only way to a leaf would be the teardown


def _variable(spot: Spot, task: TaskNode) -> str | None:
    names = [name for name, number in spot.variables.items() if task.siblings[number] is task]
    return min(names, key=lambda name: name != task.fact.placement.variable, default=None)


def _group(names: list[str]) -> str:
    return names[0] if len(names) == 1 else f"[{', '.join(names)}]"


class Writer:
    def __init__(self, project: Project, made_at: Callable[[TaskNode], list[TaskNode]]) -> None:
        self._project = project
        self._made_at = made_at  # every task that comes from the same call
        self._fails_run = project.settings.teardown_failure == "fail"

    def marking(self, plan: Plan, at_call: bool) -> list[Edit]:
        """`at_call` says that every task made by the cleanup's call becomes a teardown alike."""
        cleanup, setups, _ = plan
        fact, flag = cleanup.fact, [(_FLAG,)] if self._fails_run else []
        is_direct = all(cleanup.siblings.index(setup) in fact.upstream for setup in setups)
        functions = [self._decoratable(task) for task in (cleanup, *setups)]
        if is_direct and all(functions) and cleanup.given("trigger_rule").written.holder == fact.inner.span:  # type: ignore[union-attr]
            markers = [call(Use("airflow.sdk.teardown"), *flag) if flag else (Use("airflow.sdk.teardown"),)]
            markers += [(Use("airflow.sdk.setup"),)] * len(setups)
            return [
                AddLines(task.fact.inner.path, function.decorators[0], (("@", *marker),))
                for task, function, marker in zip((cleanup, *setups), functions, markers, strict=True)
                if function and task.fact.role != "setup"
            ]

        def marker(names: list[str]) -> Code:
            return call(".as_teardown", *([(f"setups={_group(names)}",)] if names else []), *flag)

        during = next(spot for spot in fact.spots if spot.during)
        names = [_variable(during, setup) for setup in setups]
        if at_call and all(names):
            return [Wrap(fact.site.path, fact.site.span, (), marker([name for name in names if name]))]
        for spot in fact.spots:
            later = [_variable(spot, task) for task in (cleanup, *setups)]
            if not spot.during and all(later):
                own, *others = filter(None, later)
                return [AddLines(spot.path, spot.statement, ((own, *marker(others)),), after=True, order=1)]
        alone = all(len(self._made_at(setup)) == len(self._made_at(cleanup)) for setup in setups)
        if at_call and alone and is_direct:
            marks = (
                Wrap(each.fact.site.path, each.fact.site.span, (), (".as_setup()",))
                for each in setups
                if not each.fact.role
            )
            return [Wrap(fact.site.path, fact.site.span, (), marker([])), *marks]
        if (
            at_call
            and alone
            and all(name or self._can_name(s, cleanup) for name, s in zip(names, setups, strict=True))
        ):
            named = [name or self._new_name(setup) for name, setup in zip(names, setups, strict=True)]
            hoists = [
                edit
                for old, new, s in zip(names, named, setups, strict=True)
                if not old
                for edit in self._hoist(s, new)
            ]
            return [*hoists, Wrap(fact.site.path, fact.site.span, (), marker(named))]
        raise Unwritable(
            "no statement has both it and its creator in a variable. Call .as_teardown(setups=...) where both are at hand."
        )

    def _decoratable(self, task: TaskNode) -> Definition | None:
        """A TaskFlow function that makes exactly this one task."""
        fact = task.fact
        function = fact.function and self._project.symbols.definition(
            f"{fact.function.path}:{fact.function.key}"
        )
        if (
            not (task.is_taskflow and fact.function and function)
            or fact.mapped == "expand_kwargs"
            or task.is_isolated
        ):
            return None
        # Airflow 3.3 keeps a mapped teardown's flag only from the decorator, and earlier versions only from the call.
        if fact.mapped and not self._project.reaches("3.3"):
            return None
        tasks = self._project.context.tasks_by_function[f"{fact.function.path}:{fact.function.key}"]
        is_shared = function.mentioned > 1 or (
            not function.parent and self._project.symbols.is_exported(fact.function.path, function.name)
        )
        is_single = len({each.fact.site for each in tasks}) == 1 and not fact.placement.looped
        is_own = function.parent == fact.placement.scope or (len(tasks) == 1 and not fact.stack[1:])
        return (
            function
            if is_single and is_own and not is_shared and function.decorators[:1] == (fact.inner.span,)
            else None
        )

    def _can_name(self, setup: TaskNode, cleanup: TaskNode) -> bool:
        mine, theirs = setup.fact, cleanup.fact
        same_run = (mine.stack, mine.region, mine.site.path) == (
            theirs.stack,
            theirs.region,
            theirs.site.path,
        )
        same_statement = mine.placement.statement == theirs.placement.statement
        in_order = same_statement or (
            mine.site < theirs.site and not (mine.placement.looped or theirs.placement.looped)
        )
        return same_run and in_order and mine.placement.hoistable and not mine.placement.variable

    def _new_name(self, setup: TaskNode) -> str:
        fact = setup.fact
        name = re.sub(r"\W+", "_", fact.task_id.rpartition(".")[2], flags=re.ASCII).strip("_").lower()
        name = name if name.isidentifier() and not keyword.iskeyword(name) else "created"
        taken = {
            each
            for definition in self._project.files[fact.site.path].definitions.values()
            for each in definition.names
        }
        while name in taken:
            name += "_task"
        return name

    def _hoist(self, setup: TaskNode, name: str) -> Iterator[Edit]:
        path, span = setup.fact.site.path, setup.fact.site.span
        yield AddLines(
            path, setup.fact.placement.statement, ((f"{name} = ", Quote(span, original=True)),), order=-2
        )
        yield Replace(path, span, (name,))

    def unruling(self, cleanup: TaskNode) -> list[Edit]:
        """Drop `trigger_rule`, which the marker overrides. It stays if it is all that an `.override()` holds."""
        given = cleanup.given("trigger_rule")
        written = given and editable(given)
        if not written or written.holder not in (cleanup.fact.inner.span, cleanup.fact.site.span):
            places = (each.written for each in cleanup.fact.arguments.entries.values())
            is_override = written and cleanup.fact.site.span.holds(written.holder)
            if not (
                written and is_override and sum(bool(p and p.holder == written.holder) for p in places) > 1
            ):
                return []
        return [dropping(written)]

    def leaf(self, plan: Plan, is_repeated: bool, is_first: bool) -> list[Edit]:
        """`is_repeated`: this code makes several teardowns in one DAG. `is_first`: no other leaf needs the plain id."""
        cleanup, setups, work = plan
        if not (work and self._fails_run):
            return []
        short = cleanup.fact.task_id.rpartition(".")[2]
        for spot in cleanup.fact.spots:
            own = _variable(spot, cleanup)
            own = own and own + ".operator" * (own in spot.outputs)
            is_dynamic = is_repeated or not (is_first or is_known(short))
            in_closed_group = any(group.followed for group in cleanup.groups_around(spot.group))
            if (
                spot.during
                or spot.upstream < len(cleanup.upstream)
                or in_closed_group
                or (is_dynamic and not own)
            ):
                continue
            name = LEAF if is_first or is_dynamic else f"{LEAF}_{short}"
            task_id: Code = (literal(f"{LEAF}_"), f" + {own}.task_id") if is_dynamic else (literal(name),)
            leaf = call(_EMPTY, ("task_id=", *task_id), *self._leaf_options(plan))
            comment: Code = (_COMMENT.format(name),)
            names = [_variable(spot, task) for task in work]
            if all(names) and not any(
                task.fact.region != cleanup.fact.region
                or task.fact.placement.looped != cleanup.fact.placement.looped
                for task in work
            ):
                source = _group([name for name in names if name])
            elif spot.operand and len(work) == 1 and not cleanup.downstream:
                return self._beside(spot.path, spot.statement, spot.operand, comment, leaf)
            elif own:
                spared = "is_setup" if setups else ""
                source = (
                    f"[each for each in {own}.upstream_list if not each.{spared}]"
                    if spared
                    else f"{own}.upstream_list"
                )
                return [
                    AddLines(
                        spot.path, spot.statement, (comment, (f"{source} >> ", *leaf)), after=True, order=2
                    )
                ]
            else:
                continue
            return [
                AddLines(spot.path, spot.statement, (comment, (f"{source} >> ", *leaf)), after=True, order=2)
            ]
        raise Unwritable(
            "there is no place to add the leaf that keeps failed work visible. Assign it to a variable where it is "
            "wired, or use --teardown-failure ignore."
        )

    def _beside(self, path: str, statement: Span, operand: Span, comment: Code, leaf: Code) -> list[Edit]:
        return [
            AddLines(path, statement, (comment,)),
            Wrap(path, operand, ("[",), (", ", *leaf, "]"), order=1),
        ]

    def _leaf_options(self, plan: Plan) -> Iterator[Code]:
        """The leaf must add nothing: no callback of its own, and no early skip that would hide a later failure."""
        defaults = plan.cleanup.defaults.entries
        if len(plan.work) > 1:
            yield "trigger_rule=", literal("none_failed")
        elif "trigger_rule" in defaults:
            yield "trigger_rule=", literal("all_success")
        for name in ("on_success_callback", "on_execute_callback"):
            if name in defaults and defaults[name].value is not None:
                yield (f"{name}=None",)
