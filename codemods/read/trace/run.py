"""The state of one trace, and the DAGs, tasks and groups that it has seen made."""

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any, TypeVar

from msgspec import Struct

from codemods.core.spans import Span, Symbol
from codemods.facts.pipeline import AttributeUseKind
from codemods.read.python.module import Module, Scope
from codemods.read.trace.code import Class, Closure, Frame, Instance, Invocation
from codemods.read.trace.consulted import Consulted
from codemods.read.trace.containers import Entry, Mutable, Region, Seq, Table
from codemods.read.trace.values import serial

Node = tuple[Module, ast.expr]
Slots = dict[Any, Any]  # the parts of a value by name or position, and under None what else can change
Changes = dict[int, tuple[Mutable, Slots]]  # each changed value by its id, with what it held before
_Changed = TypeVar("_Changed", bound=Mutable)

MAX_STEPS = 400_000
MAX_DEPTH = 40
# Past this many statements for one DAG, long loops are summed up and other files are no longer followed.
STEPS_PER_DAG = 1_500


class LimitReached(Exception):
    """The trace has taken too long to be worth finishing."""


def slots_of(value: Mutable) -> Slots:
    if isinstance(value, Seq):
        return {**dict(enumerate(value.items)), None: value.open}
    if isinstance(value, Table):
        sure = {key for key, entry in value.entries.items() if entry.certain}
        return {**{key: entry.value for key, entry in value.entries.items()}, None: (value.open, sure)}
    if isinstance(value, Instance | Class):
        return {**value.attributes, None: value.is_blurred}
    return dict(vars(value)["variables"])


class DagState:
    def __init__(self, call: Invocation, arguments: Table, route: list[Node]) -> None:
        self.call, self.arguments = call, arguments
        self.route = route  # the calls that lead to it, outermost first, and last the one that makes it
        self.dag_id: Any = arguments.value("dag_id")
        self.defaults = Table(None, ())
        self.tasks: list[TaskState] = []
        self.ids: set[str] = set()  # of tasks and groups
        self.function_params = Table(None, ())
        self.foreign = self.escaped = False
        self.attribute_uses: dict[tuple[str, AttributeUseKind], Node] = {}


class GroupState:
    def __init__(
        self, arguments: Table, site: Node, parent: "GroupState | None", dag: DagState | None
    ) -> None:
        self.arguments, self.site, self.parent, self.dag = arguments, site, parent, dag
        self.group_id = self.prefix = ""
        self.defaults = Table(None, ())
        self.tasks: list[TaskState] = []  # those of nested groups too
        self.followed = self.is_listed = False


class SpotState(Struct, frozen=True):
    frame: Frame
    statement: ast.stmt
    during: bool
    variables: dict[str, Any]
    upstream: int
    group: GroupState | None
    operand: ast.expr | None
    precedes_group_wiring: bool = False


class TaskState:
    def __init__(self, operator: str, arguments: Table, site: Node, inner: Node, region: Region) -> None:
        self.operator, self.arguments, self.site, self.inner = operator, arguments, site, inner
        self.region = region
        self.task_id: str = ""
        self.dag: DagState | None = None
        self.group: GroupState | None = None
        self.defaults = Table(None, ())
        self.instance: Instance | None = None
        self.function: Any = None
        self.mapped = ""
        self.role = ""
        self.upstream: dict[TaskState, bool] = {}  # whether each edge is certain
        self.downstream: dict[TaskState, bool] = {}
        self.escaped = self.handled = False
        self.assigned: list[str] = []
        self.read_attributes: set[str] = set()
        self.call_arguments: dict[str, list[Any]] = {}  # what op_args and op_kwargs held when it was made
        self.stack: tuple[Node, ...] = ()
        self.made_in: dict[Frame, ast.stmt] = {}  # each open frame's statement then, if it gets spots
        self.spots: list[SpotState] = []
        self.operand: ast.expr | None = None
        self.rule_statement: Span | None = None


class OutputRef(Struct, frozen=True):
    """An XComArg."""

    task: TaskState


class Run:
    def __init__(self) -> None:
        self.dags: list[DagState] = []
        self.tasks: list[TaskState] = []
        self.groups: list[GroupState] = []
        self.open_dags: list[DagState] = []
        self.open_groups: list[GroupState] = []
        self.region: Region = ()
        self.frames: list[Frame] = []  # those that are open
        self.made: list[Frame | Class | Instance] = []
        self.calls: list[Node] = []
        self.active: list[ast.AST] = []  # the functions that are running
        self.ran: set[Symbol] = set()
        self.skipped: set[Symbol] = set()  # called, but not followed
        self.evaluated: set[ast.AST] = set()
        # What the project's own code reads, apart from handing it to Airflow.
        self.read_entries: set[tuple[Module, ast.expr | None]] = set()
        self.read_tables: set[Table] = set()
        self.self_rendered: list[Any] = []  # what its own Jinja is given
        self.imported: set[Run] = set()  # the runs of the shared modules that it uses
        self.exposed: set[Closure] = set()  # being allowed for just now
        self._watchers: list[Changes] = []
        self.modules: dict[str, Frame] = {}  # the entry file, and imports that build DAGs or tasks
        self.consulted = Consulted()
        self.awaiting_spot: list[TaskState] = []  # each time that such a task is made or wired
        self.steps = 0
        self._budget = (0, STEPS_PER_DAG)  # how many DAGs there were, and the step
        self.complete = True
        self.has_own_wiring = (
            False  # the file wires its tasks through classes of its own, which are not followed
        )
        self._originals: dict[int, tuple[Mutable, dict[str, Any]]] = {}

    def step(self) -> None:
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise LimitReached

    @property
    def is_over_budget(self) -> bool:
        dags, step = self._budget
        if self.has_own_wiring:
            return True
        if dags < len(self.dags):
            self._budget = (len(self.dags), self.steps + STEPS_PER_DAG)
        return self.steps > step and dags == len(self.dags)

    def table(self) -> Table:
        return Table(self, self.region)

    def seq(self, items: list[Any], open: bool = False, kind: type = list) -> Seq:
        return Seq(self, self.region, items, open, kind)

    def enter_region(self) -> None:
        self.region += (next(serial),)

    def is_certain_for(self, region: Region) -> bool:
        """Whether the code now running is sure to run, given that code in `region` did."""
        return region[: len(self.region)] == self.region

    def changing(self, value: _Changed) -> _Changed:
        """Call before changing a value. Modules are shared, and no file may see another's changes."""
        if value.owner is not self and id(value) not in self._originals:
            state = vars(value)
            self._originals[id(value)] = (value, dict(state))
            state.update({name: copy(part) for name, part in state.items() if type(part) in (list, dict)})
        for changes in self._watchers:
            if id(value) not in changes:
                changes[id(value)] = (value, slots_of(value))
        value.changed_at = next(serial)
        return value

    @contextmanager
    def watching(self) -> Iterator[Changes]:
        """Collect the values that change meanwhile."""
        self._watchers.append({})
        try:
            yield self._watchers[-1]
        finally:
            self._watchers.pop()

    @property
    def has_changed_imports(self) -> bool:
        return any(type(value.owner) is Run for value, _ in self._originals.values())

    def read(self, entry: Entry) -> None:
        if entry.place:
            self.read_entries.add((entry.place.module, entry.place.node))

    def release(self) -> None:
        """Break the cycles that would keep the file's tree in memory."""
        for each in (*self.made, *self.dags, *self.groups, *self.tasks, self):
            vars(each).clear()

    def frame(self, module: Module, scope: Scope, parent: Frame | None) -> Frame:
        self.made.append(frame := Frame(self, module, scope, parent))
        return frame

    def instance(self, of: Class, region: Region = ()) -> Instance:
        self.made.append(instance := Instance(self, region, of))
        return instance

    def swap_changes(self) -> None:
        """Undo the changes to shared values, or redo them."""
        for key, (value, state) in self._originals.items():
            self._originals[key] = (value, vars(value))
            value.__dict__ = state
