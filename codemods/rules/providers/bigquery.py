"""From BigQueryExecuteQueryOperator to BigQueryInsertJobOperator, with the job that the old one sent."""

import re
from collections.abc import Iterator

from codemods.core.edits import AddItem, Code, Edit, Quote, Replace, Use, listed, literal
from codemods.core.findings import Finding, finding
from codemods.core.grouping import grouped
from codemods.core.spans import Site
from codemods.facts.pipeline import Keyed, Listed, Written, is_known, options_of
from codemods.model.graph import TaskNode
from codemods.model.project import Project
from codemods.rules.shared import causes
from codemods.rules.shared.keywords import dropping, editable

MODULE = "airflow.providers.google.cloud.operators.bigquery"
OPERATOR = f"{MODULE}.BigQueryExecuteQueryOperator"

_DESTINATION = "destination_dataset_table"
# The old arguments, and their keys in the job's query.
_OF_THE_QUERY = {
    "sql": "query",
    "use_legacy_sql": "useLegacySql",
    "priority": "priority",
    "query_params": "queryParameters",
    "udf_config": "userDefinedFunctionResources",
    "maximum_billing_tier": "maximumBillingTier",
    "maximum_bytes_billed": "maximumBytesBilled",
    "time_partitioning": "timePartitioning",
    "schema_update_options": "schemaUpdateOptions",
    "encryption_configuration": "destinationEncryptionConfiguration",
}
# These were sent only with a destination.
_OF_THE_DESTINATION = {
    "write_disposition": "writeDisposition",
    "create_disposition": "createDisposition",
    "allow_large_results": "allowLargeResults",
    "flatten_results": "flattenResults",
}
_MOVING = (*_OF_THE_QUERY, *_OF_THE_DESTINATION, _DESTINATION, "cluster_fields", "labels")
_WITH_NO_PLACE = ("api_resource_configs", "impersonation_scopes", "job_id", "bigquery_conn_id", "delegate_to")
_NEWLY_TAKEN = ("project_id", "job_id", "force_rerun", "reattach_states", "cancel_on_kill", "result_timeout")
_PART = r"((?:\{\{[^{}]*\}\}|[^{}.:])+)"  # With three parts, a template could add no separator.
_TABLE = re.compile(rf"{_PART}[.:]{_PART}\.{_PART}")
_WAY_OUT = (
    'Use BigQueryInsertJobOperator(configuration={"query": {"query": ..., "useLegacySql": ...}}), with '
    "destinationTable and the dispositions beside them. use_legacy_sql was True unless given."
)
_DIFFERS = "The BigQuery job gains the labels airflow-dag and airflow-task, and its id has another form."


class _Declined(Exception):
    """The message completes "It stays, because"."""


def find(project: Project) -> Iterator[Finding]:
    by_call = grouped(
        (task for task in project.tasks if task.fact.operator == OPERATOR), lambda t: t.fact.inner
    )
    for file, reference, dotted in project.references(OPERATOR):
        site, call = Site(file.path, reference.span), reference.call
        tasks = by_call.get(Site(file.path, call.span), []) if call and dotted == OPERATOR else []
        try:
            plans = set(map(_edits, tasks))
            if len(plans) != 1:
                raise _Declined("not all of its arguments can be seen")
        except _Declined as reason:
            message = f"BigQueryExecuteQueryOperator is gone. It stays, because {reason}. {_WAY_OUT}"
            yield causes.part_of(project, (file.path, message), finding(site, "breaks", message))
        else:
            new = Use(f"{MODULE}.BigQueryInsertJobOperator", reference.imported)
            message = "BigQueryExecuteQueryOperator is now BigQueryInsertJobOperator."
            edits = (Replace(file.path, reference.span, (new,)), *plans.pop())
            yield finding(site, "breaks", message, *edits, differs=_DIFFERS)


def _edits(task: TaskNode) -> tuple[Edit, ...]:
    places = _places(task)
    code: dict[str, Code] = {name: (Quote(each.site.span, "items"),) for name, each in places.items()}
    code.setdefault("use_legacy_sql", ("True",))
    query = {key: code[name] for name, key in _OF_THE_QUERY.items() if name in code}
    if "cluster_fields" in code:
        query["clustering"] = _table({"fields": code["cluster_fields"]})
    if _DESTINATION in code:
        query["destinationTable"] = _destination(places[_DESTINATION])
        query |= {key: code[name] for name, key in _OF_THE_DESTINATION.items() if name in code}
    job = {"query": _table(query)} | ({"labels": code["labels"]} if "labels" in code else {})
    call = task.fact.inner
    return (*map(dropping, places.values()), AddItem(call.path, call.span, "configuration", _table(job)))


def _places(task: TaskNode) -> dict[str, Written]:
    """Where each argument that goes into the configuration is written."""
    fact, defaults = task.fact, task.defaults
    if fact.arguments.open or fact.mapped or fact.subclass or defaults.open:
        raise _Declined("not all of its arguments can be seen")
    if names := [name for name in _WITH_NO_PLACE if task.given(name)]:
        raise _Declined(f"{names[0]} has no exact counterpart")
    if names := [name for name in (*_MOVING, *_WITH_NO_PLACE, *_NEWLY_TAKEN) if name in defaults.entries]:
        raise _Declined(f"default_args hold {names[0]}, which only one of the two operators reads")
    if not {*fact.assigned, *fact.read_attributes}.isdisjoint(_MOVING):
        raise _Declined("other code uses its attributes")
    if not all(isinstance(each, str) for each in options_of(task.value("sql"))):
        raise _Declined("sql may be a list, and a job runs one query")
    places = {}
    for name in _MOVING:
        if given := task.given(name):
            written = editable(given)
            if not written or Site(written.path, written.holder) != fact.inner:
                raise _Declined(f"{name} is not written in the call itself")
            if not _is_sent_as_it_is(task, name):
                raise _Declined(f"{name} may be empty, or shared with other tasks")
            places[name] = written
    return places


def _is_sent_as_it_is(task: TaskNode, name: str) -> bool:
    """The old operator left empty values out, and the new one adds to the labels that it is given."""
    given = task.fact.arguments.entries[name]
    if name == "labels":
        return bool(given.written and given.written.value and given.written.value.kind == "dict")
    if isinstance(given.value, Keyed | Listed):
        return bool(given.value.entries if isinstance(given.value, Keyed) else given.value.items)
    return all(isinstance(each, str | int | float) for each in options_of(given.value))


def _destination(written: Written) -> Code:
    name = written.value.constant if written.value and written.value.kind == "constant" else None
    if not (isinstance(name, str) and is_known(name) and (parts := _TABLE.fullmatch(name))):
        raise _Declined("destinationTable needs the project, the dataset and the table apart")
    keys = ("projectId", "datasetId", "tableId")
    return _table({key: (literal(part),) for key, part in zip(keys, parts.groups(), strict=True)})


def _table(entries: dict[str, Code]) -> Code:
    return ("{", *listed(*((literal(key), ": ", *code) for key, code in entries.items())), "}")
