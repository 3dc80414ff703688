"""Migrate the DAGs that dag-factory builds from YAML, for dag-factory 1 on Airflow 3.

Operators get their new paths, arguments their new names, and `*_sec` values become timedeltas. As in Python,
a cron schedule is wrapped in the interval timetable with the DAG's own time zone, no schedule becomes daily,
and catchup is written out. While the old site's catchup is not known, such a file is left as it is. The
context rule rewrites the templates. Only a project that imports `dagfactory` is concerned.
"""

from collections.abc import Iterator

from codemods.core.findings import Finding, finding
from codemods.core.spans import Site
from codemods.model.project import Project
from codemods.rules.dag_factory import arguments
from codemods.rules.dag_factory.schedules import Schedules
from codemods.rules.shared.deployment import deployments

EXAMPLE_FILE = "orchard.yml"
BEFORE = """
orchard:
  start_date: 2024-01-01
  schedule_interval: "0 6 * * *"
  tasks:
    done:
      operator: airflow.operators.dummy.DummyOperator
"""
AFTER = """
orchard:
  start_date: 2024-01-01
  schedule:
    __type__: airflow.timetables.interval.CronDataIntervalTimetable
    cron: "0 6 * * *"
    timezone: UTC
  catchup: true
  tasks:
    done:
      operator: airflow.providers.standard.operators.empty.EmptyOperator
"""
NEEDS_EVIDENCE = True

_LOADER = (
    "dag-factory 1 has no DagFactory. Call load_yaml_dags(globals_dict=globals(), config_filepath=...), "
    "and drop clean_dags."
)


def find(project: Project) -> Iterator[Finding]:
    if not project.usage.has_dag_factory:
        return
    for path, file in deployments(project):
        if file.dags:
            timing = list(Schedules(project, path).findings())
            found = [*timing, *(each for dag in file.dags for each in arguments.find(project, path, dag))]
            # The old names are what shows that an open finding is about Airflow 2's DAGs.
            is_held = any(each.question for each in timing)
            yield from (each.without_fix() if is_held else each for each in found)
    for path, facts in project.files.items():
        for each in facts.imports:
            mentions = (name for definition in facts.definitions.values() for name in definition.mentions)
            if each.target.startswith("dagfactory") and any(
                name.endswith(".DagFactory") for name in mentions
            ):
                yield finding(Site(path, each.statement), "breaks", _LOADER)
                break
