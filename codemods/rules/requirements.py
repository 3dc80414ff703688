"""List the provider distributions that the migrated code imports and the project does not declare.

Declarations are read from requirements files, pyproject.toml, setup.py, Pipfile and install commands, with
extras, the providers that other providers require, and what Airflow 3 and its official image bring along.
A provider fails the check if the upgrade itself takes it away: Airflow 3 no longer brings the http, ftp,
imap, sqlite and fab providers, nor extras such as `gcp` and `kubernetes`, nor pytz. Any other is advice,
since the site must already get it from somewhere. Where a project declares nothing, the summary lists the
providers to install.
"""

from collections.abc import Iterator

from codemods.airflow.moves import PREINSTALLED, brought_along, canonical, distribution, lookup
from codemods.core.findings import Finding, finding
from codemods.core.spans import Site
from codemods.model.project import Project
from codemods.rules.shared.installed import PROVIDER, Installed

BEFORE = """
# requirements.txt holds only apache-airflow
from airflow.providers.http.operators.http import HttpOperator

ping = HttpOperator(task_id="ping")
"""

_DECORATORS = {
    "airflow.sdk.task.docker": f"{PROVIDER}docker",
    "airflow.sdk.task.kubernetes": f"{PROVIDER}cncf-kubernetes",
    "airflow.sdk.task.pyspark": f"{PROVIDER}apache-spark",
}
_PYTZ = "Airflow 3 no longer installs pytz. Add it to the requirements, or use zoneinfo."


def find(project: Project) -> Iterator[Finding]:
    first_use: dict[str, Site] = {}
    installed = Installed(project)
    for name, site in _needs(project):
        if name != "pytz":
            first_use.setdefault(name, site)
        elif name not in installed.names:
            yield finding(site, "breaks", _PYTZ)
    missing = [] if installed.has_everything else sorted(first_use.keys() - installed.providers)
    if installed.names - {"pytz"}:
        yield from (_undeclared(installed, name, first_use[name]) for name in missing)
    elif missing:
        project.notes[f"Install these beside Airflow: {' '.join(missing)}"] = None


def _needs(project: Project) -> Iterator[tuple[str, Site]]:
    """Each distribution that a named file cannot do without, and where."""
    for path, file in project.files.items():
        if file.is_test or path not in project.named:
            continue
        for each in file.imports:
            if each.target.partition(".")[0] == "pytz" and not each.guard:
                yield "pytz", Site(path, each.statement)
            elif each.uses and not each.guard and (name := _provider_of(each.target, project.target)):
                yield name, Site(path, each.statement)
        for reference in file.references:
            name = _provider_of(reference.dotted, project.target)
            if name and not file.imports[reference.imported].guard:
                yield name, Site(path, reference.span)


def _provider_of(dotted: str, target: str) -> str | None:
    if not dotted.startswith("airflow."):
        return None
    move = lookup(dotted, target)
    # The hook behind a removed operator still comes from the operator's provider.
    path = dotted if move is None else move.new or canonical(dotted)
    return _DECORATORS.get(canonical(dotted)) or distribution(path)


def _undeclared(installed: Installed, name: str, site: Site) -> Finding:
    if extra := installed.dropped_extras.get(name):
        cause = f"Airflow 3 has no extra `{extra}`, which installed it"
    elif name in brought_along()["apache-airflow"] and not installed.is_ready_made:
        cause = "Airflow 2 installed it and Airflow 3 does not"
    elif name in PREINSTALLED:
        cause = "only Airflow 3 installs it"
    else:
        message = f"This needs {name}, which the project does not declare. Check that the new site has it."
        return finding(site, "modernize", message)
    return finding(site, "breaks", f"This needs {name}: {cause}. Add it to the requirements.")
