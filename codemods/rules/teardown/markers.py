"""The ways to mark a teardown and its setups, best first."""

from collections.abc import Iterator
from typing import NamedTuple

from codemods.core.edits import AddLines, Code, Edit, Transform, Use, call, literal
from codemods.core.spans import Site, Span, Symbol
from codemods.facts.pipeline import Spot
from codemods.facts.syntax import Definition
from codemods.model.graph import TaskNode
from codemods.model.project import Project
from codemods.rules.shared.keywords import dropping, editable
from codemods.rules.teardown.places import Places, Reach, as_operand
from codemods.rules.teardown.plan import Plan, ends_followed_group, spots_of

_STILL_RUNS = "# Clean up even if the setup failed, as it may have left something behind."


class Marking(NamedTuple):
    reach: Reach
    edits: tuple[Edit, ...]
    after: Span | None = None  # the statement that it follows, unless the task is marked as it is made
    name: str = ""  # the variable that it gives the task


class Markers:
    def __init__(self, project: Project, places: Places, plans: list[Plan]) -> None:
        self._project, self._places = project, places
        fails_run = project.settings.teardown_failure == "fail"
        self._flag: list[Code] = [("on_failure_fail_dagrun=True",)] if fails_run else []
        # Those that an edge already joins to their teardown, so that a marker of their own pairs them.
        self._joined_setups = {
            setup for plan in plans for setup in plan.setups if plan.cleanup.surely_follows(setup)
        }

    def ways(self, plan: Plan) -> Iterator[Marking]:
        cleanup, setups = plan.cleanup, plan.setups
        has_no_dag_yet = setups and "dag" in cleanup.fact.assigned
        if has_no_dag_yet or ends_followed_group(cleanup):
            yield from self._after_wiring(plan)
            return
        if cleanup.fact.rule_statement:
            yield from self._in_place_of_rule(plan)
            yield from self._after_wiring(plan)
            return
        variable = self._places.variable
        during = next((spot for spot in spots_of(cleanup) if spot.during), None)
        names = [variable(during, setup, cleanup) if during else None for setup in setups]

        def at_call(setup_names: list[str], *more: Edit) -> Iterator[Marking]:
            return self._as_it_is_made(plan, self._marker(setup_names), *more, *self._dropping_rule(cleanup))

        yield from self._decorators(plan)
        if all(names):
            yield from at_call([name for name in names if name])
        yield from self._after_wiring(plan)
        yield from () if setups else self._on_factory_call(cleanup)
        if all(map(self._can_mark_alone, setups)) and all(map(cleanup.surely_follows, setups)):
            sites = (setup.fact.site for setup in setups if not setup.fact.role)
            yield from at_call([], *(_marking(each, ("as_setup()",)) for each in sites))
        unnamed = [setup for setup, name in zip(setups, names, strict=True) if not name]
        if unnamed and all(self._places.can_name(setup, cleanup) for setup in unnamed):
            yield from at_call(
                [name or self._places.new_name(setup) for setup, name in zip(setups, names, strict=True)],
                *(edit for setup in unnamed for edit in self._places.naming(setup, order=-3)),
            )

    def _as_it_is_made(self, plan: Plan, marker: Code, *more: Edit) -> Iterator[Marking]:
        """Put `marker` after the cleanup's call. A pair also needs a variable, to set the rule back."""
        cleanup, places, site = plan.cleanup, self._places, plan.cleanup.fact.site
        marked = (*([_marking(site, marker)] if marker else []), *more)
        if not plan.setups:
            yield Marking((site,), marked)
            return
        for spot, reach, _ in places.after(cleanup, wired=False):
            if len(reach) == 1 and (own := places.variable(spot, cleanup, cleanup)):
                lines = _keeping_rule(places.operator(spot, own, cleanup))
                yield Marking(reach, (*marked, AddLines(spot.path, spot.statement, lines, True, order=1)))
                return
        if places.can_name(cleanup, cleanup):
            own, statement = places.new_name(cleanup), cleanup.fact.placement.statement
            lines = _keeping_rule(places.operator(None, own, cleanup))
            kept = AddLines(site.path, statement, lines, after=statement == site.span, order=-1)
            yield Marking((site,), (*places.naming(cleanup, -2), *marked, kept), name=own)

    def _marker(self, setup_names: list[str]) -> Code:
        setups = [(f"setups={as_operand(setup_names)}",)] if setup_names else []
        return call("as_teardown", *setups, *self._flag)

    def _can_mark_alone(self, setup: TaskNode) -> bool:
        return self._joined_setups.issuperset(self._places.reached((setup.fact.site,)))

    def _in_place_of_rule(self, plan: Plan) -> Iterator[Marking]:
        cleanup = plan.cleanup
        for spot in (each for each in spots_of(cleanup) if each.statement == cleanup.fact.rule_statement):
            if code := self._marking_line(spot, plan):
                edit: Edit = _marking(
                    Site(spot.path, spot.statement), self._marker([]), in_place_of_rule=True
                )
                if plan.setups:
                    edit = AddLines(spot.path, spot.statement, (code, (_STILL_RUNS,)))
                yield Marking((cleanup.fact.site,), (edit,), spot.statement)

    def _marking_line(self, spot: Spot, plan: Plan) -> Code:
        """Empty unless the cleanup and its setups are all in variables there."""
        found = [self._places.variable(spot, task, plan.cleanup) for task in (plan.cleanup, *plan.setups)]
        names = [name for name in found if name]
        return (names[0], ".", *self._marker(names[1:])) if all(found) else ()

    def _after_wiring(self, plan: Plan) -> Iterator[Marking]:
        cleanup = plan.cleanup
        for spot, reach, _ in self._places.after(cleanup):
            if code := self._marking_line(spot, plan):
                kept = (
                    _keeping_rule(self._places.operator(spot, str(code[0]), cleanup)) if plan.setups else ()
                )
                line = AddLines(spot.path, spot.statement, (code, *kept), True, order=1)
                dropped = self._dropping_rule(cleanup) if len(reach) == 1 else ()
                yield Marking(reach, (line, *dropped), spot.statement)

    def _on_factory_call(self, cleanup: TaskNode) -> Iterator[Marking]:
        """For `work >> make_task(...)`, where the factory also makes other tasks."""
        for spot, reach, _ in self._places.after(cleanup):
            if spot.operand == reach[0].span:
                yield Marking(reach, (_marking(Site(spot.path, reach[0].span), self._marker([])),))

    def _decorators(self, plan: Plan) -> Iterator[Marking]:
        cleanup, setups = plan.cleanup, plan.setups
        given, dropped = cleanup.given("trigger_rule"), self._dropping_rule(cleanup)
        # `@teardown` raises if `@task` or an override still has a trigger rule.
        if not (dropped and given and given.written and given.written.holder == cleanup.fact.inner.span):
            return
        if not all(cleanup.surely_follows(setup) and self._can_mark_alone(setup) for setup in setups):
            return
        teardown = Use("airflow.sdk.teardown")
        markers: dict[TaskNode, Code] = {cleanup: call(teardown, *self._flag) if self._flag else (teardown,)}
        markers |= {setup: (Use("airflow.sdk.setup"),) for setup in setups if not setup.fact.role}
        edits: list[Edit] = []
        for task, marker in markers.items():
            function = self._own_function(task)
            if not function or task.fact.mapped or task.is_isolated:
                return
            edits.append(AddLines(task.fact.inner.path, function.decorators[0], (("@", *marker),)))
        yield from self._as_it_is_made(plan, (), *edits, *dropped)

    def _own_function(self, task: TaskNode) -> Definition | None:
        """A TaskFlow function that is called once each time that it is defined, to make this task."""
        fact, symbols = task.fact, self._project.symbols
        function = fact.function and symbols.definition(fact.function.symbol)
        if not (task.is_taskflow and function and function.decorators[:1] == (fact.inner.span,)):
            return None
        is_exported = not function.parent and symbols.is_exported(fact.inner.path, function.name)
        if is_exported or function.mentioned > 1 or fact.placement.looped:
            return None
        tasks = self._project.context.tasks_by_function[Symbol(fact.inner.path, function.key)]
        is_beside = (fact.inner.path, function.parent) == (fact.site.path, fact.placement.scope)
        is_called_once = is_beside or (len(tasks) == 1 and len(fact.stack) <= 1)
        return function if is_called_once and all(each.fact.site == fact.site for each in tasks) else None

    def _dropping_rule(self, cleanup: TaskNode) -> tuple[Edit, ...]:
        """Drop `trigger_rule`, which the marker overrides, unless other tasks may depend on it."""
        fact, given = cleanup.fact, cleanup.given("trigger_rule")
        written = given and editable(given)
        if not written or written.outer:
            return ()
        if written.path == fact.site.path and fact.site.span.holds(written.holder):
            # An `.override()` is not left empty.
            places = (each.written for each in fact.arguments.entries.values())
            can_go = sum(bool(place and place.holder == written.holder) for place in places) > 1
        else:
            can_go = written.holder == fact.inner.span and bool(self._own_function(cleanup))
        return (dropping(written),) if can_go else ()


def _marking(site: Site, marker: Code, in_place_of_rule: bool = False) -> Transform:
    name = f"codemods.rules.teardown.transformer:{'MarkInPlaceOfRule' if in_place_of_rule else 'Mark'}"
    return Transform(site.path, site.span, name, (("marker", marker),), is_statement=in_place_of_rule)


def _keeping_rule(operator: str) -> tuple[Code, ...]:
    """A teardown's own rule would not run it after a failed or skipped setup."""
    return (_STILL_RUNS,), (f"{operator}.trigger_rule = ", literal("all_done"))
