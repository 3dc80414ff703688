"""Replace the deprecated TimeSensorAsync and TimeDeltaSensorAsync with `deferrable=True`.

On Airflow 3 each only warns, then passes that argument to the plain sensor.
"""

from collections.abc import Iterator

from codemods.core.edits import AddItem, Replace, Use
from codemods.core.findings import Finding, finding
from codemods.core.spans import Site
from codemods.model.project import Project

BEFORE = 'wait = TimeDeltaSensorAsync(task_id="wait", delta=timedelta(hours=1))'
AFTER = 'wait = TimeDeltaSensor(task_id="wait", delta=timedelta(hours=1), deferrable=True)'

_SENSORS = (
    "airflow.providers.standard.sensors.time.TimeSensorAsync",
    "airflow.providers.standard.sensors.time_delta.TimeDeltaSensorAsync",
)


def find(project: Project) -> Iterator[Finding]:
    for file, reference, dotted in project.references(*_SENSORS) if project.reaches("3.0") else ():
        site, call = Site(file.path, reference.span), reference.call
        old = next(name for name in _SENSORS if dotted.startswith(name))
        new = old.removesuffix("Async")
        message = (
            f"{old.rpartition('.')[2]} is deprecated: use {new.rpartition('.')[2]} with deferrable=True."
        )
        if call and dotted == old and not call.unpacks and not call.get("deferrable"):
            renaming = Replace(file.path, reference.span, (Use(new),))
            yield finding(
                site, "modernize", message, renaming, AddItem(file.path, call.span, "deferrable", ("True",))
            )
        else:
            yield finding(site, "modernize", message)
