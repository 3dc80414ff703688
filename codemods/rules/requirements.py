"""Add the providers that the migrated project needs and no longer gets from Airflow.

Declarations are read from requirements files, pyproject.toml, setup.py, Pipfile and install commands, with
extras, the providers that other providers require, and what Airflow 3 and its official image bring along.
What the upgrade itself takes away is added beside the requirement of Airflow, or else reported: Airflow 3 no
longer brings the http, ftp, imap and sqlite providers, nor pytz, nor the fab provider, which a site with
users needs. Any other provider is advice, since the site must already get it from somewhere. Where a project
declares nothing, the summary lists the providers to install.
"""

import os
from collections.abc import Iterator

from msgspec.structs import replace

from codemods.airflow.moves import PREINSTALLED, brought_along, canonical, distribution, lookup
from codemods.core.findings import Finding, finding
from codemods.core.spans import Site
from codemods.model.project import Project
from codemods.rules.shared import causes, checklist
from codemods.rules.shared.deployment import add, deployments, report, signs_of_users
from codemods.rules.shared.installed import PROVIDER, Installed

EXAMPLE_FILE = "requirements.txt"
BEFORE = """
# A DAG imports airflow.providers.http.
apache-airflow
"""
AFTER = """
# A DAG imports airflow.providers.http.
apache-airflow
apache-airflow-providers-http
"""

_DECORATORS = {
    "airflow.sdk.task.docker": f"{PROVIDER}docker",
    "airflow.sdk.task.kubernetes": f"{PROVIDER}cncf-kubernetes",
    "airflow.sdk.task.pyspark": f"{PROVIDER}apache-spark",
}
_ADD = "Add it to the requirements."
_PYTZ = "Airflow 3 no longer installs pytz. Add it to the requirements, or use zoneinfo."


def find(project: Project) -> Iterator[Finding]:
    first_use: dict[str, Site] = {}
    installed = Installed(project)
    for name, site in _needs(project):
        if name != "pytz":
            first_use.setdefault(name, site)
        elif name not in installed.names:
            yield from _pytz(project, installed, site)
    # The image has these, but Airflow is also installed without it, as for the tests.
    lost = (
        first_use.keys()
        & {*brought_along()["apache-airflow"]}
        & installed.providers - installed.without_the_image
    )
    for name in sorted(lost - {f"{PROVIDER}fab"}) if not installed.has_everything else ():
        message = f"This needs {name}, which Airflow 3 brings only in its image."
        if (found := _adding(project, name, first_use[name], message, _outside_the_image(project))).fixable:
            yield found
    missing = [] if installed.has_everything else sorted(first_use.keys() - installed.providers)
    if installed.names - {"pytz"}:
        yield from (_undeclared(project, installed, name, first_use[name]) for name in missing)
    elif missing:
        checklist.add(project, f"Install these beside Airflow: {' '.join(missing)}")


def _pytz(project: Project, installed: Installed, site: Site) -> Iterator[Finding]:
    found = _adding(project, "pytz", site, _PYTZ)
    if found.fixable or "apache-airflow" in installed.names:
        yield causes.part_of(project, _PYTZ, found)
    else:
        checklist.add(project, _PYTZ)  # The repository does not show how the site is installed.


def _needs(project: Project) -> Iterator[tuple[str, Site]]:
    """Each distribution that a named file cannot do without, and where."""
    users = (each for each in project.shared(signs_of_users) if each.path in project.named)
    yield from ((f"{PROVIDER}fab", each) for each in users)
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


def _undeclared(project: Project, installed: Installed, name: str, site: Site) -> Finding:
    if name in brought_along()["apache-airflow"] and not installed.is_ready_made:
        return _adding(
            project, name, site, f"This needs {name}: Airflow 2 installed it and Airflow 3 does not. {_ADD}"
        )
    if name in PREINSTALLED:
        return finding(site, "breaks", f"This needs {name}: only Airflow 3 installs it. {_ADD}")
    message = f"This needs {name}, which the project does not declare. Check that the new site has it."
    return report(project, site, "modernize", message)


def _outside_the_image(project: Project) -> set[str]:
    images = [file for _, file in deployments(project) if file.kind == "dockerfile"]
    within = {name for file in images for name in file.installs}
    return {
        path
        for path, file in deployments(project)
        if file not in images and os.path.basename(path) not in within
    }


def _adding(project: Project, name: str, site: Site, message: str, among: set[str] | None = None) -> Finding:
    """Beside the first requirement of Airflow in each file that installs it for this site."""
    edits = []
    for path, file in deployments(project):
        slots = [each.slot for each in file.versions if each.slot]
        installs = (
            (among is None or path in among)
            and path in project.pins.counted
            and "constraints" not in os.path.basename(path)
        )
        if slots and installs and file.is_editable and project.sites.are_one(path, site.path):
            edits += add(path, slots[0], name)
    return replace(report(project, site, "breaks", message, *edits), severity="breaks")
