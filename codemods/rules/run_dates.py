"""Report dates that a run may no longer have, and dates that come from the history of runs.

On Airflow 3, a run started by an asset, or from the command line or REST API without a date, has no
`logical_date`, `ds`, `ts` or data interval. `dag_run.logical_date or dag_run.run_after` is always there.
Keys such as `prev_start_date_success` still exist, but are empty until the DAG has succeeded once in the
new site's database.
"""

from collections.abc import Iterator

from codemods.facts.runtime import DATE_KEYS, HISTORY_KEYS, REMOVED_KEYS
from codemods.facts.syntax import Site
from codemods.findings import Finding, finding
from codemods.model.project import Project
from codemods.model.usage import Users
from codemods.rules._timing import kinds_of

BEFORE = """
with DAG("restock", schedule=[orders]):
    BashOperator(task_id="count", bash_command="count --day {{ ds }}")
"""

_DATED = DATE_KEYS | {key for key in REMOVED_KEYS if key.endswith(("_ds", "_nodash", "execution_date"))}
_FALLBACK = "Use dag_run.logical_date or dag_run.run_after, a plain datetime."


def find(project: Project) -> Iterator[Finding]:
    context, reported = project.context, set()
    undated = {
        dag: kinds for dag in project.dags if (kinds := kinds_of(project, dag)) in ({"none"}, {"assets"})
    }

    def report(site: Site, key: str, users: Users) -> Iterator[Finding]:
        dags = [dag for dag in users.dags if dag in undated and not project.files[dag.file].is_test]
        names = tuple(sorted({dag.name for dag in dags}))
        if key in HISTORY_KEYS and users.dags:
            message = f"{key} is None until the DAG has succeeded in the new site's database. Carry the database over, or allow for None."
            yield finding(site, "changes", message, dags=users.dag_names)
        elif key in _DATED and dags and (site.path, site.span.line) not in reported:
            reported.add((site.path, site.span.line))
            if any(undated[dag] == {"assets"} for dag in dags):
                yield finding(
                    site, "breaks", f"A run started by an asset has no {key}. {_FALLBACK}", dags=names
                )
            else:
                message = f"A run triggered from the command line or REST API without a date has no {key}. Always give a date, or: {_FALLBACK}"
                yield finding(site, "changes", message, dags=names)

    for reading in context.readings:
        step = reading.key_step
        has_default = step is not None and step.call is not None and len(step.call.arguments) > 1
        if (
            reading.key in _DATED | HISTORY_KEYS
            and reading.is_certain
            and (step or reading.template)
            and not has_default
        ):
            yield from report(reading.site, reading.key, context.users(reading))
    for path, function, parameter, role in context.named_keys():
        if (
            parameter.name in _DATED | HISTORY_KEYS
            and role.certainty == "yes"
            and (parameter.uses or not parameter.default)
        ):
            yield from report(
                Site(path, parameter.span), parameter.name, project.usage.of_code(f"{path}:{function.key}")
            )
