"""Name an asset by an object where a URI string no longer stands for it.

That is the key of `outlet_events` and `inlet_events`, and the first argument of `Metadata`. A string that
the project declares as a dataset's URI is wrapped in `Asset(...)`. A Postgres URI that does not have a
database, a schema and a table, each between slashes, is reported, since the provider now refuses it.
From 3.4 each event starts a run of its own, which the summary says.
"""

from collections.abc import Iterator
from urllib.parse import urlsplit

from codemods.core.edits import Edit, Use, Wrap
from codemods.core.findings import Finding, finding
from codemods.core.spans import Site
from codemods.facts.flows import ITEM
from codemods.facts.pipeline import Listed, Made, Value
from codemods.model.project import Project
from codemods.model.things import TEXT
from codemods.rules.shared import checklist
from codemods.rules.shared.timing import schedules_of

BEFORE = """
from airflow.sdk import Asset, task

@task(outlets=[Asset("s3://books/orders")])
def export(outlet_events=None):
    outlet_events["s3://books/orders"].extra = {"rows": 1}
"""
AFTER = """
from airflow.sdk import Asset, task

@task(outlets=[Asset("s3://books/orders")])
def export(outlet_events=None):
    outlet_events[Asset("s3://books/orders")].extra = {"rows": 1}
"""

_ASSET = "airflow.sdk.Asset"
_MESSAGE = "A string no longer stands for an asset here."
_ONE_RUN_EACH = (
    "Where one asset event is enough to start a DAG, events that wait together now start a run each. "
    "[scheduler] batch_asset_events = True keeps them in one."
)
_POSTGRES = "The Postgres provider now refuses this URI. Write postgres://host/database/schema/table."


def find(project: Project) -> Iterator[Finding]:
    if project.reaches("3.4"):
        checklist.add_for(
            project,
            _ONE_RUN_EACH,
            (dag for dag in project.dags if any(map(_needs_one_event, schedules_of(dag)))),
        )
    uris = dict(_first_arguments(project, _ASSET))
    declared = set(uris.values()) - {name for _, name in _first_arguments(project, "airflow.sdk.AssetAlias")}
    for site, is_editable in _keys(project):
        if TEXT in project.types.at(site.path, site.span):
            edits: list[Edit] = []
            if is_editable and project.types.text_at(site) in declared:
                edits = [Wrap(site.path, site.span, (Use(_ASSET), "("), (")",))]
            way_out = "" if edits else " Give the Asset or the AssetAlias itself."
            yield finding(site, "breaks", _MESSAGE + way_out, *edits)
    for site, uri in uris.items():
        if uri.startswith(("postgres://", "postgresql://")) and urlsplit(uri).path.count("/") != 3:
            yield finding(site, "breaks", _POSTGRES)


def _needs_one_event(schedule: Value) -> bool:
    """A list of several assets, like AssetAll, still takes all that are waiting."""
    if isinstance(schedule, Listed):
        return len(schedule.items) == 1
    return isinstance(schedule, Made) and ".Asset" in schedule.dotted and not schedule.dotted.endswith("All")


def _first_arguments(project: Project, cls: str) -> Iterator[tuple[Site, str]]:
    for file, reference, dotted in project.references(cls):
        call = reference.call
        first = (call.get("uri", 0) or call.get("name")) if call and dotted == cls else None
        if first and (text := project.context.constants.of_expr(file.path, reference.scope, first)):
            yield Site(file.path, first.span), text


def _keys(project: Project) -> Iterator[tuple[Site, bool]]:
    for typed in project.uses.named(ITEM):
        is_accessor = any(each.kind in ("inlet_event", "outlet_event") for each in typed.holders)
        if is_accessor and typed.use.name_span:
            yield Site(typed.path, typed.use.name_span), not typed.template and len(typed.holders) == 1
    for file, reference, _ in project.references("airflow.sdk.Metadata"):
        if reference.call and (target := reference.call.get("target", 0)):
            yield Site(file.path, target.span), True
