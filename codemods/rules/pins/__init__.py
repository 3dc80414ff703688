"""Move the pins of Airflow, its image and its constraints to the target, and report what conflicts with it.

Pins are found in requirements and constraints files, pyproject.toml, Pipfile, setup files, Dockerfiles and
their arguments, Compose files, Helm values, scripts and CI files. Extras get their new names. Where a tag or
a constraints URL names a Python that the target does not support, it gets the oldest that it does.

A lock file is never edited: its finding gives the command to run. Also reported are other Python versions and
pins of libraries that the target cannot be installed with, and what to choose on Astro, Composer and MWAA.
"""

from collections.abc import Iterator

from codemods.airflow import RELEASES, TARGETS
from codemods.core.findings import Finding
from codemods.facts.deployment import FULL_IMAGE, SLIM_IMAGE
from codemods.model.project import Project
from codemods.rules.pins import conflicts, releases
from codemods.rules.shared import checklist

EXAMPLE_FILE = "requirements.txt"
BEFORE = "apache-airflow[gcp,postgres]==2.10.5"
AFTER = f"apache-airflow[google,postgres]=={RELEASES[TARGETS[-1]].version}"

_NEW_BASE = (
    "Airflow's image is now built on Debian 13 and has MariaDB's client in place of MySQL's. "
    "Build yours once: some apt packages have new names."
)


def find(project: Project) -> Iterator[Finding]:
    images = (path for path, pin in project.pins.all if pin.name in (FULL_IMAGE, SLIM_IMAGE))
    if project.reaches("3.4") and any(project.sites.files[path].kind == "dockerfile" for path in images):
        checklist.add(project, _NEW_BASE)
    yield from releases.find(project)
    yield from conflicts.find(project)
