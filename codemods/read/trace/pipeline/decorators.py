"""TaskFlow's decorators and mapped tasks, as a trace sees them."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from codemods.read.trace.code import Bound, Closure, Instance, Invocation, Native, Wrapped
from codemods.read.trace.containers import Entry, Table
from codemods.read.trace.parameters import bind_parameters
from codemods.read.trace.pipeline import objects, wiring
from codemods.read.trace.run import Node, OutputRef, Run, TaskState
from codemods.read.trace.values import External, Opaque, as_string

TASK, DAG, GROUP = "airflow.sdk.task", "airflow.sdk.dag", "airflow.sdk.task_group"
_ROLES = {"airflow.sdk.setup": "setup", "airflow.sdk.teardown": "teardown"}
_CONDITIONS = (f"{TASK}.run_if", f"{TASK}.skip_if")


class Decorated(Struct, frozen=True):
    """A function under `@task`, `@dag` or `@task_group`, or that decorator waiting for its function."""

    by: External
    decoration: Invocation
    options: Table
    function: Any = None
    role: str = ""
    fixed: Table | None = None  # the keywords given to `.partial()`


class PartialOperator(Struct, frozen=True):
    operator: External
    call: Invocation
    instance: Instance | None


DECORATED = (Decorated, PartialOperator)


def unwrap(function: Any) -> Closure | None:
    """The project's function whose name and signature a callable shows."""
    while True:
        if type(function) is Closure and function.wraps is None:
            return function
        if type(function) not in (Closure, Wrapped, Bound):
            return None
        function = function.wraps if type(function) is Closure else function.function


class Decorators:
    def __init__(self, run: Run, call: Callable[[Any, Invocation], Any]) -> None:
        self._run = run
        self._call = call

    def external(self, callee: External, call: Invocation) -> Any:
        """The result of calling one of Airflow's decorators or `Operator.partial`, else None."""
        name, first = callee.dotted, call.given(0, "python_callable")
        if name.endswith(".partial") and "task_id" in call.keywords.entries:
            return self.partial(External(name.removesuffix(".partial"), callee.spelled), call, None)
        if name in _CONDITIONS:
            return Native(lambda inner: self._conditional(inner.given(0, "")))
        if name in _ROLES:
            return Native(lambda inner: self._mark(name, inner)) if first is None else self._mark(name, call)
        if name not in (TASK, DAG, GROUP) and not name.startswith(f"{TASK}."):
            return None
        is_function = first is not None and (unwrap(first) or name.startswith(TASK))
        return Decorated(callee, call, call.keywords, first if is_function else None)

    def _conditional(self, target: Any) -> Any:
        """`run_if` and `skip_if` work by giving the task a `pre_execute`."""
        if type(target) is not Decorated:
            return target
        options = self._joined(target.options)
        options.entries.setdefault("pre_execute", Entry(Opaque()))
        return replace(target, options=options)

    def _mark(self, marker: str, call: Invocation) -> Decorated:
        target = call.given(0, "")
        if type(target) is not Decorated:
            target = Decorated(External(TASK, TASK), call, self._run.table(), target)
        return replace(target, role=_ROLES[marker])

    def partial(self, operator: External, call: Invocation, instance: Instance | None) -> PartialOperator:
        return PartialOperator(operator, call, instance)

    def _joined(self, *tables: Table | None) -> Table:
        joined = self._run.table()
        for table in tables:
            joined.merge(table)
        return joined

    def attribute(self, value: Decorated | PartialOperator, name: str) -> Any:
        if name in ("expand", "expand_kwargs"):
            return Native(lambda call: self._expand(value, name, call))
        if isinstance(value, Decorated):
            if name == "override":
                return Native(lambda call: replace(value, options=self._joined(value.options, call.keywords)))
            if name == "partial":
                return Native(lambda call: replace(value, fixed=self._joined(value.fixed, call.keywords)))
            if name in ("function", "__wrapped__"):
                return value.function
        return Opaque(value)

    def _expand(self, value: Decorated | PartialOperator, how: str, call: Invocation) -> Any:
        keywords = self._joined(call.keywords)
        if how == "expand_kwargs":
            keywords.merge(Opaque(*call.arguments))
            keywords.entries = {"*": Entry(self._run.seq(list(call.arguments)))}
        result: Any
        if isinstance(value, PartialOperator):
            arguments = self._joined(value.call.keywords, keywords)
            arguments.open = value.call.keywords.open
            arguments.inlets = value.call.keywords.inlets
            inner = (value.call.frame.module, value.call.node)
            result = objects.make_task(self._run, value.operator.dotted, arguments, _site(call), inner, call)
            result.instance = value.instance
        else:
            if value.by.dotted == GROUP:
                keywords.entries = {k: Entry(_element(e.value)) for k, e in keywords.entries.items()}
            first_group = len(self._run.groups)
            result = self.call(value, replace(call, arguments=[], keywords=keywords))
            if value.by.dotted == GROUP:
                group = self._run.groups[first_group]
                for member in group.tasks:
                    member.assigned.append("map_index")
                # The whole group also waits for what it is mapped over.
                for root in wiring.ends_of(group, last=False):
                    wiring.wire_arguments(self._run, root, call.keywords)
        task = result.task if type(result) is OutputRef else result
        if type(task) is TaskState and (isinstance(value, PartialOperator) or value.by.dotted != GROUP):
            task.mapped = how
        return result

    def call(self, value: Decorated | PartialOperator, call: Invocation) -> Any:
        if isinstance(value, PartialOperator):
            return Opaque()
        if value.function is None:
            return replace(value, function=call.given(0, "", Opaque()))
        run, closure = self._run, unwrap(value.function)
        name = getattr(closure.node, "name", None) if closure else None
        if value.fixed:
            call = replace(call, keywords=self._joined(value.fixed, call.keywords))
        if value.by.dotted == DAG:
            return self._build_dag(value, call, closure, name)
        if value.by.dotted == GROUP:
            group_id = (
                value.decoration.given(0, "") if value.decoration.given(0, "") is not value.function else None
            )
            group_id = value.options.value("group_id", group_id) or name or Opaque()
            group = objects.make_group(run, group_id, value.options, _site(value.decoration), unique=True)
            run.open_groups.append(group)
            try:
                result = self._call(value.function, call)
            finally:
                run.open_groups.pop()
            return group if result is None else result
        arguments = self._joined(value.options)
        arguments.entries["python_callable"] = Entry(value.function)
        arguments.entries["op_args"] = Entry(run.seq(list(call.arguments), call.unpacked))
        arguments.entries["op_kwargs"] = Entry(call.keywords)
        fallback = name or as_string(Opaque())
        task = objects.make_task(
            run, value.by.dotted, arguments, _site(call), _site(value.decoration), call, fallback
        )
        task.role = value.role
        return OutputRef(task)

    def _build_dag(
        self, value: Decorated, call: Invocation, closure: Closure | None, name: str | None
    ) -> Any:
        run, decoration = self._run, value.decoration
        if decoration.given(0, "") is value.function:
            decoration = replace(decoration, arguments=[])
        dag = objects.make_dag(run, decoration, _site(call))
        dag.dag_id = dag.dag_id or name or Opaque()
        if closure:
            frame = run.frame(closure.frame.module, closure.scope, closure.frame)
            bind_parameters(run, closure, frame, call, ())
            dag.function_params.entries = {key: Entry(each) for key, each in frame.variables.items()}
        # Inside the function, each parameter is a placeholder for the run's value.
        keywords = run.table()
        keywords.entries = {each: Entry(Opaque()) for each in dag.function_params.entries}
        run.open_dags.append(dag)
        try:
            self._call(value.function, replace(call, arguments=[], keywords=keywords))
        finally:
            run.open_dags.pop()
        return dag


def _element(collection: Any) -> Any:
    return collection if type(collection) is OutputRef else Opaque(collection)


def _site(call: Invocation) -> Node:
    return call.frame.module, call.node
