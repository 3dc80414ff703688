"""The ways to add the no-op leaf that keeps a good teardown from hiding failed work, best first."""

from collections.abc import Iterator
from typing import NamedTuple

from codemods.core.edits import AddLines, Code, Edit, Use, Wrap, call, literal
from codemods.facts.pipeline import Spot, is_known
from codemods.model.graph import TaskNode
from codemods.rules.teardown.markers import Marking
from codemods.rules.teardown.places import Place, Places, Reach, as_operand, is_factory
from codemods.rules.teardown.plan import Plan

LEAF = "work_done"

_EMPTY = Use("airflow.providers.standard.operators.empty.EmptyOperator")
_HIDDEN = "the work failed but its teardown succeeded"
# What default_args must not give the leaf, lest it call back or hold up later runs.
_NEUTRAL: dict[str, bool | None] = dict.fromkeys(("on_success_callback", "on_execute_callback", "outlets"))
_NEUTRAL |= {"depends_on_past": False, "wait_for_downstream": False}


class Leaf(NamedTuple):
    reach: Reach
    edits: tuple[Edit, ...]
    task_id: str  # with the prefix of its group


def watched_by_leaf(plan: Plan) -> list[TaskNode]:
    """Airflow may ignore on_failure_fail_dagrun on a mapped task, so the leaf follows that too."""
    cleanup = plan.cleanup
    return [*plan.work, cleanup] if cleanup.fact.mapped and not cleanup.downstream else plan.work


class Leaves:
    def __init__(self, places: Places, plan: Plan, marking: Marking, roles: dict[TaskNode, str]) -> None:
        """`roles` holds every task that is to become a setup or a teardown."""
        self._places, self._plan, self._marking, self._roles = places, plan, marking, roles
        self._cleanup, self._watched = plan.cleanup, watched_by_leaf(plan)

    def ways(self) -> Iterator[Leaf]:
        cleanup = self._cleanup
        # A leaf inside a group would be wired to whatever follows the group, or met among its children.
        around = ((place, cleanup.groups_around(place.spot.group)) for place in self._places.after(cleanup))
        places = [place for place, groups in around if not any(g.followed or g.is_listed for g in groups)]
        for place in places:
            own = self._places.variable(place.spot, cleanup, cleanup)
            own = own or (self._marking.name if len(place.reach) == 1 else None)
            if source := self._by_name(place.spot):
                yield from self._lines(place, own, source, several=len(self._watched) > 1)
            yield from self._beside(place)
            if own and (source := self._by_edges(place.spot, own)):
                yield from self._lines(place, own, source, several=True)
        for place in () if self._marking.name else places:
            yield from self._with_new_name(place)

    def _by_name(self, spot: Spot) -> str | None:
        cleanup, watched = self._cleanup, self._watched
        if not watched or not all(map(cleanup.surely_follows, self._plan.work)):
            return None
        names = [self._places.variable(spot, task, cleanup) for task in watched]
        if all(names):
            return as_operand([name for name in names if name])
        return self._places.collection(spot, watched) if len(watched) > 1 else None

    def _by_edges(self, spot: Spot, own: str) -> str | None:
        """The tasks upstream, as Airflow lists them. A setup or a branch must not get the leaf as a child."""
        cleanup, setups = self._cleanup, self._plan.setups
        roles = {task: self._roles.get(task, task.fact.role) for task in cleanup.upstream}
        is_marked = self._marking.after is None or self._marking.after <= spot.statement
        has_other_setup = any(role == "setup" and task not in setups for task, role in roles.items())
        if not is_marked or has_other_setup or any(task.is_branch for task in cleanup.upstream):
            return None
        tests = ["not each.is_setup"] * bool(setups) + ["not each.is_teardown"] * (
            "teardown" in roles.values()
        )
        source = f"{self._operator(spot, own)}.upstream_list"
        if tests:
            source = f"[each for each in {source} if {' and '.join(tests)}]"
        return f"[*{source}, {own}]" if cleanup in self._watched else source

    def _operator(self, spot: Spot, own: str) -> str:
        return self._places.operator(spot, own, self._cleanup)

    def _lines(self, place: Place, own: str | None, source: str, several: bool) -> Iterator[Leaf]:
        spot = place.spot
        for task_id, comment, leaf in self._leaves(place, own, several):
            lines = AddLines(spot.path, spot.statement, (comment, (f"{source} >> ", *leaf)), True, order=2)
            yield Leaf(place.reach, (lines,), task_id)

    def _beside(self, place: Place) -> Iterator[Leaf]:
        """Turn a final `work >> cleanup` into `work >> [cleanup, leaf]`."""
        spot, cleanup = place.spot, self._cleanup
        if spot.operand and self._watched == cleanup.upstream[-1:] and not cleanup.fact.maybe_upstream:
            for task_id, comment, leaf in self._leaves(place, own=None, several=False):
                pair = Wrap(spot.path, spot.operand, ("[",), (", ", *leaf, "]"), order=1)
                yield Leaf(place.reach, (AddLines(spot.path, spot.statement, (comment,)), pair), task_id)

    def _with_new_name(self, place: Place) -> Iterator[Leaf]:
        """Give the cleanup a variable, so that its edges can be asked for."""
        cleanup, places = self._cleanup, self._places
        if len(place.reach) > 1 or not places.can_name(cleanup, cleanup):
            return
        own, naming = places.new_name(cleanup), places.naming(cleanup, order=-2)
        if source := self._by_edges(place.spot, own):
            for leaf in self._lines(place, own, source, several=True):
                yield leaf._replace(edits=(*naming, *leaf.edits))

    def _leaves(self, place: Place, own: str | None, several: bool) -> Iterator[tuple[str, Code, Code]]:
        """For each id that the leaf could have: that id, the comment and the call."""
        cleanup, group = self._cleanup, place.spot.group
        prefix = "" if group is None else cleanup.trace.groups[group].prefix
        failed = "the work or this mapped teardown failed" if cleanup in self._watched else _HIDDEN
        for task_id, written in self._ids(place, own):
            comment = f"# {task_id if len(written) == 1 else LEAF} fails the run when {failed}."
            leaf = call(_EMPTY, ("task_id=", *written), *self._options(place, several))
            yield prefix + task_id, (comment,), leaf

    def _ids(self, place: Place, own: str | None) -> Iterator[tuple[str, Code]]:
        full_id = self._cleanup.fact.task_id
        short_id = full_id.rpartition(".")[2]
        if not (own and self._may_repeat_unseen(place)):
            yield LEAF, (literal(LEAF),)
            if is_known(short_id) and short_id.replace("-", "_").isidentifier():
                yield f"{LEAF}_{short_id}", (literal(f"{LEAF}_{short_id}"),)
        if own:
            written: Code = (literal(f"{LEAF}_"), f" + {self._operator(place.spot, own)}.task_id")
            if self._cleanup.prefix:
                written += call(".replace", (literal("."),), (literal("_"),))
            yield f"{LEAF}_{full_id.replace('.', '_')}", written

    def _may_repeat_unseen(self, place: Place) -> bool:
        """Whether code that runs only once today is written to run several times in one DAG."""
        cleanup, scope = self._cleanup, place.scope
        given = cleanup.given("task_id")
        is_computed = (
            given and given.written and given.written.value and given.written.value.kind != "constant"
        )
        is_reusable = is_factory(place.spot.path, scope, cleanup) or cleanup.fact.placement.looped
        return bool(is_computed and is_reusable and len(self._places.reached(place.reach)) == 1)

    def _options(self, place: Place, several: bool) -> Iterator[Code]:
        defaults, dag = self._cleanup.defaults, self._cleanup.given("dag")
        if several:
            # With all_success, one skipped task would skip the leaf before another has failed.
            yield "trigger_rule=", literal("none_failed")
        elif "trigger_rule" in defaults.entries or defaults.open:
            yield "trigger_rule=", literal("all_success")
        for name, neutral in _NEUTRAL.items():
            if name in defaults.entries and defaults.entries[name].value is not neutral:
                yield f"{name}=", literal(neutral)
        written = dag and dag.written
        is_in_call = written and written.holder == self._cleanup.fact.site.span and len(place.reach) == 1
        if written and written.value and written.value.kind == "name" and is_in_call:
            yield (f"dag={written.value.constant}",)
