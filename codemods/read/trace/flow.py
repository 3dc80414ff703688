"""Branches, loops and handlers. Where the way is not known, every one is taken and the results merged."""

import ast
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from codemods.read.python.module import dotted_name
from codemods.read.trace import doubt, operations
from codemods.read.trace.code import Frame, truth
from codemods.read.trace.containers import is_unknown, reachable
from codemods.read.trace.evaluator import Evaluator, Signal
from codemods.read.trace.run import LimitReached
from codemods.read.trace.values import MAX_OPTIONS, MISSING, OneOf, Opaque, either, serial

Branch = Callable[[], Signal]
_EXACT_TURNS = 2
_MAX_ROUNDS = 12  # of a loop whose turns are not known


def _merge(states: list[dict[str, Any]]) -> dict[str, Any]:
    merged = states[0]
    for state in states[1:]:
        for name, value in state.items():
            if (old := merged.get(name, MISSING)) is not value:
                merged[name] = value if old is MISSING else either(old, value)
    return merged


def _fork(executor: Evaluator, frame: Frame, branches: Sequence[list[ast.stmt] | Branch]) -> Signal:
    """Run each branch from the same state, and go on with what any of them may have left."""
    run, before, region = executor.run, frame.variables, executor.run.region
    survivors, signals, may_leave = [], set(), False
    for branch in branches:
        frame.variables = dict(before)
        run.enter_region()
        entered = run.region
        signal = executor.execute(branch, frame) if isinstance(branch, list) else branch()
        may_leave |= run.region != entered or signal not in (None, "raise")
        run.region = region
        signals.add(signal)
        if signal is None:
            survivors.append(frame.variables)
        elif signal != "raise":
            frame.jumps.append((signal, frame.variables))
    for name in {name for state in survivors[1:] for name in state.keys() ^ survivors[0].keys()}:
        # Where a branch leaves a name unbound, it may come from further out.
        if (outer := executor.inherited(name, frame)) is not MISSING:
            survivors[0][name] = either(survivors[0].get(name, outer), outer)
    frame.variables = _merge(survivors) if survivors else before
    if may_leave:
        run.enter_region()
    return None if survivors else next(s for s in ("continue", "break", "return", "raise") if s in signals)


def choose(executor: Evaluator, node: ast.If, frame: Frame) -> Signal:
    known = truth(executor.evaluate(node.test, frame))
    if known is None:
        return _fork(executor, frame, [node.body, node.orelse])
    return executor.execute(node.body if known else node.orelse, frame)


def match(executor: Evaluator, node: ast.Match, frame: Frame) -> Signal:
    subject = executor.evaluate(node.subject, frame)
    for pattern in (each for case in node.cases for each in ast.walk(case.pattern)):
        if name := getattr(pattern, "name", None) or getattr(pattern, "rest", None):
            executor.assign(ast.Name(name), Opaque(subject), frame)
    return _fork(executor, frame, [*(case.body for case in node.cases), []])


def attempt(executor: Evaluator, node: ast.Try, frame: Frame) -> Signal:
    if all(type(handler.body[-1]) is ast.Raise for handler in node.handlers):
        signal = executor.execute(node.body, frame) or executor.execute(node.orelse, frame)
    else:
        handlers = [(handler.name, handler.body) for handler in node.handlers]
        signal = _catching(executor, frame, node.body, node.orelse, handlers)
    return executor.execute(node.finalbody, frame) or signal


def _catching(
    executor: Evaluator,
    frame: Frame,
    body: list[ast.stmt],
    orelse: list[ast.stmt],
    handlers: list[tuple[str | None, list[ast.stmt]]],
) -> Signal:
    """The body may stop anywhere, so a handler starts from every state that it went through."""
    run, passed, start = executor.run, dict(frame.variables), next(serial)

    def unhindered() -> Signal:
        outer, history = frame.history, list[tuple[str, Any]]()
        frame.history = history
        with run.watching() as changed:
            signal = executor.execute(body, frame)
        frame.history = outer
        if outer is not None:
            outer += history
        _merge([passed, *({name: value} for name, value in history)])
        kept = set(map(id, reachable((value for _, value in history), doubt.ALIASES)))
        for value, before in changed.values():
            if value.is_made_after(start) and id(value) in kept:
                doubt.widen(run, value, before)
                doubt.leave_half_done(value, before)
        return signal or executor.execute(orelse, frame)

    def handled(name: str | None, block: list[ast.stmt]) -> Signal:
        frame.variables = passed | ({name: Opaque()} if name else {})
        return executor.execute(block, frame)

    return _fork(executor, frame, [unhindered, *(partial(handled, *handler) for handler in handlers)])


def within(executor: Evaluator, node: ast.With, frame: Frame) -> Signal:
    exits = []
    try:
        for item in node.items:
            manager = executor.evaluate(item.context_expr, frame)
            value, leave = executor.enter(manager, frame, item.context_expr)
            exits.append(leave)
            if item.optional_vars:
                executor.assign(item.optional_vars, value, frame)
        callees = (dotted_name(getattr(item.context_expr, "func", node)) or "" for item in node.items)
        if any(name.endswith("suppress") for name in callees):
            return _catching(executor, frame, node.body, [], [(None, [])])
        return executor.execute(node.body, frame)
    finally:
        for leave in reversed(exits):
            leave()


def loop(executor: Evaluator, node: ast.For | ast.While, frame: Frame) -> Signal:
    return _Loop(executor, node, frame).execute()


class _Loop:
    def __init__(self, executor: Evaluator, node: ast.For | ast.While, frame: Frame) -> None:
        self._executor, self._run, self._node, self._frame = executor, executor.run, node, frame
        self._returns = len(frame.returns)
        self._broke: list[dict[str, Any]] = []  # the state at each possible break

    def execute(self) -> Signal:
        executor, run, node, frame = self._executor, self._run, self._node, self._frame
        region, outer_jumps, frame.jumps = run.region, frame.jumps, []
        items, is_open = [Opaque()], True
        if isinstance(node, ast.For):
            items, is_open = operations.iterate(run, executor.evaluate(node.iter, frame))
        ending = self._unknown_turns(items) if is_open else self._known_turns(items)
        frame.jumps = outer_jumps
        if ending is None and node.orelse:
            if self._broke:
                run.enter_region()
            ending = executor.execute(node.orelse, frame)
        if self._broke and ending in ("break", "continue"):
            frame.jumps.append((ending, frame.variables))
        frame.variables = _merge([*self._broke, *([] if ending and self._broke else [frame.variables])])
        if len(frame.returns) == self._returns and not (node.orelse and outer_jumps):
            run.region = region
        return None if self._broke else ending

    def _known_turns(self, items: list[Any]) -> Signal:
        """The signal that keeps the loop from running to its end, if one surely does."""
        dags = len(self._run.dags)
        for turn, item in enumerate(items):
            if (summary := self._summary(items, turn, dags)) is not MISSING:
                return self._unknown_turns([summary])
            if signal := self._turn(item, is_sure=True):
                return signal
        return None

    def _summary(self, items: list[Any], turn: int, dags: int) -> Any:
        """One item for all that remain, once a loop that makes no DAGs has taken too long. Else MISSING."""
        run = self._run
        if not (
            _EXACT_TURNS <= turn < len(items) - _EXACT_TURNS and len(run.dags) == dags and run.is_over_budget
        ):
            return MISSING
        return Opaque(*items[turn:]) if len(items) - turn > MAX_OPTIONS else either(*items[turn:])

    def _unknown_turns(self, items: list[Any]) -> Signal:
        """Turn until what one turn hands to the next covers any number of them."""
        run, frame, tasks = self._run, self._frame, len(self._run.tasks)
        carried, start, dags = frame.module.once(_carried, self._node), next(serial), len(run.dags)
        for rounds in range(_MAX_ROUNDS):
            before, is_first = dict(frame.variables), not rounds
            with run.watching() as changed:
                for turn, item in enumerate(items):
                    summary = self._summary(items, turn, dags)
                    self._turn(item if summary is MISSING else summary, is_sure=False)
                    if summary is not MISSING:
                        break
            if changed.pop(id(frame), None):
                carried = carried.union(*(scope.outer_names for scope in frame.module.scopes.values()))
            older = (each for each in changed.values() if not each[0].is_made_after(start))
            goes_on = any([doubt.widen(run, *each) for each in older])  # noqa: C419
            for name in doubt.changed_places(before, frame.variables, carried):
                frame.bind(name, value := doubt.widened(frame.variables[name]))
                goes_on |= is_unknown(value) or is_first
            # A second turn also shows how the loop's tasks are chained, and whether they repeat.
            goes_on |= (
                is_first and len(run.tasks) > tasks and len(items) == 1 and type(items[0]) in (Opaque, OneOf)
            )
            if not goes_on:
                return None
            items = [Opaque(item) if type(item := either(*items)) is Opaque else item]
        raise LimitReached

    def _turn(self, item: Any, is_sure: bool) -> Signal:
        executor, run, node, frame = self._executor, self._run, self._node, self._frame

        def body() -> Signal:
            if isinstance(node, ast.For):
                executor.assign(node.target, item, frame)
            return executor.execute(node.body, frame)

        run.step()
        start = run.region
        if isinstance(node, ast.While):
            executor.evaluate(node.test, frame)
        signal = body() if is_sure else _fork(executor, frame, [body, []])
        jumps, frame.jumps = [*frame.jumps, (signal or "continue", frame.variables)], []
        self._broke += (dict(state) for kind, state in jumps if kind == "break")
        resumed = [state for kind, state in jumps if kind == "continue"]
        if not self._broke and len(frame.returns) == self._returns:
            run.region = start
        if not resumed:
            return "break" if self._broke else "return" if len(frame.returns) > self._returns else "raise"
        frame.variables = _merge(resumed)
        return None


def _carried(node: ast.For | ast.While) -> set[str]:
    """The names that a turn may read before it has given them a value."""
    carried: set[str] = set()

    def visit(part: ast.AST, given: set[str]) -> None:
        if isinstance(part, ast.With | ast.If | ast.For):
            heads = (each for each in ast.iter_child_nodes(part) if not isinstance(each, ast.stmt))
            inner = given if isinstance(part, ast.With) else set(given)
            for head in heads:
                visit(head, inner)
            for block, known in ((part.body, inner), (getattr(part, "orelse", ()), set(given))):
                for statement in block:
                    visit(statement, known)
            return
        names = [each for each in ast.walk(part) if type(each) is ast.Name]
        is_update = isinstance(part, ast.AugAssign | ast.While | ast.Try | ast.Match)
        carried.update(
            each.id for each in names if (is_update or type(each.ctx) is ast.Load) and each.id not in given
        )
        if isinstance(part, ast.Assign | ast.withitem | ast.Name | ast.Tuple):
            given.update(each.id for each in names if type(each.ctx) is ast.Store)

    given: set[str] = set()
    for part in (node.target if isinstance(node, ast.For) else node.test, *node.body):
        visit(part, given)
    return carried
