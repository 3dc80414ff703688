# mypy: disable-error-code="import-not-found"
"""Render templated fields for a sample run, without running any task.

What only a live site has (XComs, earlier runs, variables and connections that were not
supplied) renders as the same placeholder on both sides, so the rest is still compared.
"""

from __future__ import annotations

import contextlib
import copy
import inspect
import os
import re
import uuid
from collections.abc import Iterator
from typing import Any

import jinja2

from . import compat, reads
from .params import declared_params, has_default
from .schedule import SampleRun
from .values import JINJA, class_names, describe_error, output_label, plain, plain_field

EARLIER_RUN_KEYS = [
    f"prev_{date}_success" for date in ("start_date", "end_date", "data_interval_start", "data_interval_end")
]
# The keys of the conf and the params that a template names. One that has a default does not show.
KEYS = re.compile(r"""(?:dag_run\.conf|\bparams)(?:(?:\.get\(|\[)\s*\\?['"]([\w-]+)|\.(\w+)\b(?!\())""")
ANY_TASK = "any task"
OBJECT_LABELS = {"DagRun": "<dag_run>", "WithoutXComs": "<ti>", "DAG": "<dag>", "BaseOperator": "<task>"}


class Missing(jinja2.ChainableUndefined):
    """Prints its name where Airflow's strict default would end the rendering."""

    unsafe_callable = alters_data = False  # The sandbox asks before it calls anything.

    def __str__(self) -> str:
        return f"<undefined {self._undefined_name}>"

    __repr__ = __str__

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator[Any]:
        yield self

    def __getattr__(self, name: str) -> Missing:
        if name.startswith("_") or name in ("jinja_pass_arg", "template_fields", "resolve"):
            raise AttributeError(name)
        return Missing(name=f"{self._undefined_name}.{name}")

    def __getitem__(self, key: Any) -> Missing:  # type: ignore[override]
        return Missing(name=f"{self._undefined_name}.{key}")

    def __call__(self, *arguments: Any, **keywords: Any) -> Missing:  # type: ignore[override]
        given = [*map(str, plain(arguments)), *(f"{name}={plain(each)}" for name, each in keywords.items())]
        return Missing(name=f"{self._undefined_name}({', '.join(given)})")


class Supplied:
    """`var.value`, `var.json` or `conn`, for the names that the user supplied."""

    def __init__(self, accessor: Any, prefix: str, lookups: list[str]) -> None:
        self._accessor, self._prefix, self._lookups = accessor, prefix, lookups

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self.get(name)

    def get(self, name: str, *default: Any, **named_default: Any) -> Any:
        if f"{self._prefix}{str(name).upper()}" in os.environ:
            return getattr(self._accessor, name)
        if default or named_default:  # Its name does not show in what is rendered.
            self._lookups.append(str(name))
        return next(iter([*default, *named_default.values()]), Missing(name=name))


class WithoutXComs:
    """A task instance whose upstream tasks have not run."""

    def __init__(self, task_instance: Any, run: SampleRun) -> None:
        self._task_instance = task_instance
        self.start_date = run.run_after

    def __getattr__(self, name: str) -> Any:
        return getattr(self._task_instance, name)

    def xcom_pull(
        self, task_ids: Any = None, dag_id: Any = None, key: Any = "return_value", **options: Any
    ) -> Missing | list[Missing]:
        if isinstance(task_ids, (list, tuple)):
            return [self._value(each, dag_id, key, options) for each in task_ids]
        value, dag = self._value(task_ids, dag_id, key, options), self._task_instance.task.dag
        task = dag.task_dict.get(task_ids) if isinstance(task_ids, str) and not compat.AIRFLOW_3 else None
        is_sequence = (
            task
            and (compat.is_mapped(task) or task.get_closest_mapped_task_group())
            and options.get("map_indexes") is None
        )
        return [value] if is_sequence else value

    def _value(self, task_ids: Any, dag_id: Any, key: Any, options: dict[str, Any]) -> Missing:
        if task_ids is None:
            task_ids = self._task_instance.task_id if compat.AIRFLOW_3 else ANY_TASK
        owner = "" if dag_id in (None, self._task_instance.dag_id) else f" of {dag_id}"
        given = "".join(
            f", {name}={plain(each)}" for name, each in sorted(options.items()) if each is not None
        )
        return Missing(name=f"xcom {key} from {plain(task_ids)}{owner}{given}")

    def xcom_push(self, *arguments: Any, **keywords: Any) -> None:
        pass


def render_task(task: Any, run: SampleRun, conf: dict[str, Any]) -> dict[str, Any]:
    """Each templated field's value, and the error of each that could not be rendered."""
    values, errors, defaults, supplied = {}, {}, {}, {}
    lookups: list[str] = []
    templates = _templates(task)
    context = environment = None
    for field, template in templates.items():
        lookups[:] = sorted(
            {"".join(match) for match in KEYS.findall(" ".join(JINJA.findall(str(plain(template)))))}
        )
        with reads.recorded() as names:
            try:
                if not _is_constant(template):
                    if context is None:
                        context, environment = _context(task, run, conf, lookups), _environment(task.dag)
                    template = _render(task, _without_xcom_args(template), context, environment)
                values[field] = plain_field(field, template)
            except Exception as error:
                errors[field] = describe_error(error)
        defaults.update({field: list(lookups)} if lookups else {})
        supplied.update({field: sorted(names)} if names else {})
    with_interval = [name for name, each in templates.items() if "data_interval_" in str(plain(each))]
    return {
        "with_interval": with_interval if run.run_type == "manual" and not conf else [],
        "rendered": values,
        "render_errors": errors,
        "defaulted": _defaulted(task),
        "lookups": defaults,
        "supplied": supplied,
    }


def _render(task: Any, template: Any, context: Any, environment: Any) -> Any:
    """Item by item, so that one which does not render hides no other."""
    if type(template) is not dict:
        return task.render_template(template, context, environment)
    rendered = {}
    for key, item in template.items():
        try:
            rendered[key] = _render(task, item, context, environment)
        except Exception as error:
            rendered[key] = f"<{type(error).__name__} in {JINJA.sub('{{ }}', str(plain(item)))}>"
    return rendered


def _defaulted(task: Any) -> list[str]:
    """The templated fields that are arguments of the operator and were not given."""
    if compat.is_mapped(task):
        return []
    given = getattr(task, "_BaseOperator__init_kwargs", {})
    parameters = inspect.signature(type(task).__init__).parameters
    return [field for field in task.template_fields if field in parameters and field not in given]


def _templates(task: Any) -> dict[str, Any]:
    if compat.is_mapped(task):  # Airflow does not render the values that a task is expanded over.
        return {field: task.partial_kwargs.get(field) for field in task.template_fields}
    return {field: getattr(task, field, None) for field in task.template_fields}


def _is_constant(template: Any) -> bool:
    return template is None or (isinstance(template, (bool, int, float, list, tuple, dict)) and not template)


def _without_xcom_args(value: Any) -> Any:
    if "XComArg" in class_names(value):
        return output_label(value)
    if "MappedArgument" in class_names(value):
        return f"<mapped {value._key}>"
    if type(value) is dict:
        return {key: _without_xcom_args(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return [_without_xcom_args(item) for item in value]
    if hasattr(type(value), "template_fields"):  # Rendered in place, and maybe shared between tasks.
        with contextlib.suppress(Exception):
            return copy.deepcopy(value)
    return value


def _environment(dag: Any) -> Any:
    environment = dag.get_template_env()
    if environment.undefined is jinja2.StrictUndefined:
        environment.undefined = Missing
    environment.policies["json.dumps_kwargs"] = {**environment.policies["json.dumps_kwargs"], "default": str}
    environment.finalize = environment.finalize or _label_airflow_objects
    return environment


def _label_airflow_objects(value: Any) -> Any:
    """`{{ dag_run }}` and its like print a debugging text that each release words anew."""
    kind = next((name for name in class_names(value) if name in OBJECT_LABELS), None)
    return OBJECT_LABELS[kind] if kind else value


def _context(task: Any, run: SampleRun, conf: dict[str, Any], lookups: list[str]) -> Any:
    for name, param in (*declared_params(task.dag.params), *declared_params(task.params)):
        if name not in conf:  # A real trigger would have to give what has no valid default.
            param.schema = {}
            param.value = param.value if has_default(param) else str(Missing(name=name))
    # Airflow 3 names a scheduled run after another date. The id is opaque, so both sides get one.
    fields = {"dag_id": task.dag_id, "run_id": "sample_run", "run_type": run.run_type, "conf": conf}
    context = (_context_on_3 if compat.AIRFLOW_3 else _context_on_2)(task, run, fields)
    context["ti"] = context["task_instance"] = WithoutXComs(context["ti"], run)
    context["var"] = {
        kind: Supplied(accessor, "AIRFLOW_VAR_", lookups) for kind, accessor in context["var"].items()
    }
    context["conn"] = Supplied(context["conn"], "AIRFLOW_CONN_", lookups)
    for key in EARLIER_RUN_KEYS:
        if key in context:
            context[key] = None
    return context


def _context_on_2(task: Any, run: SampleRun, fields: dict[str, Any]) -> Any:
    from airflow.models import BaseOperator, DagRun, TaskInstance
    from sqlalchemy.orm.attributes import set_committed_value

    dates = {"execution_date": run.logical_date, "data_interval": run.interval, "start_date": run.run_after}
    dag_run = DagRun(**fields, **dates, external_trigger=run.run_type == "manual")
    dag_run.dag = task.dag
    dag_run._state = "running"  # The setter would also change its dates.
    unmapped = task
    if compat.is_mapped(task) or task.get_closest_mapped_task_group():
        # Its own context would count its instances, which takes XComs.
        unmapped = BaseOperator(task_id=task.task_id, params=task.params)
        unmapped._dag = task.dag
    instance = TaskInstance(unmapped, run_id=dag_run.run_id)
    instance.try_number = 1
    set_committed_value(instance, "dag_run", dag_run)
    context = instance.get_template_context()
    context["task"] = task
    return context


def _context_on_3(task: Any, run: SampleRun, fields: dict[str, Any]) -> Any:
    from airflow.sdk.api.datamodels._generated import DagRun, TIRunContext
    from airflow.sdk.execution_time.task_runner import RuntimeTaskInstance

    start, end = run.interval
    known = {
        **fields,
        "logical_date": run.logical_date,
        "data_interval_start": start,
        "data_interval_end": end,
        "run_after": run.run_after,
        "start_date": run.run_after,
        "state": "running",
        "consumed_asset_events": [],
    }
    wanted = [name for name, field in DagRun.model_fields.items() if name in known or field.is_required()]
    # Through JSON, as from the API server, which decides the types that templates see.
    dag_run = DagRun.model_validate_json(
        DagRun(**{name: known.get(name) for name in wanted}).model_dump_json()
    )
    instance = RuntimeTaskInstance.model_construct(
        id=uuid.uuid4(),
        task=task,
        task_id=task.task_id,
        dag_id=task.dag_id,
        run_id=dag_run.run_id,
        try_number=1,
        max_tries=task.retries,
        _ti_context_from_server=TIRunContext(dag_run=dag_run, max_tries=task.retries or 0),
    )
    return instance.get_template_context()
