"""The pins of Airflow itself."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from codemods.airflow import RELEASES
from codemods.airflow.deployment import has_lost_extra
from codemods.airflow.providers import DROPPED_EXTRAS
from codemods.core.edits import Amend
from codemods.core.findings import LAST_TURN, Finding
from codemods.core.spans import Site
from codemods.facts.deployment import Deployment, Version
from codemods.model.pins import is_behind
from codemods.model.project import Project
from codemods.rules.shared.deployment import airflow3, deployments, report, swap

_TO_CHOOSE = {
    "Astro": (
        "Choose an Astro Runtime image whose tag starts with {target}-, from astrocrpublic.azurecr.io/runtime"
    ),
    "Composer": (
        "Only Composer 3 runs Airflow 3. Choose an image composer-3-airflow-{target}.x for a new environment"
    ),
    "MWAA": "Choose an Airflow version {target}.x for a new MWAA environment",
}
# Each only named what Airflow now always has, or has no use for.
_NEEDLESS_EXTRAS = ("crypto", "password", "virtualenv", "pydantic", "deprecated-api", "cgroups")


def find(project: Project) -> Iterator[Finding]:
    target = airflow3(project)
    written = (each for _, file in deployments(project) for each in file.versions if not file.relock)
    # A release of the target that the project already names is the one that it wants everywhere.
    chosen = (each.text.removeprefix("==") for each in written)
    release = next(
        (each for each in chosen if re.fullmatch(rf"{re.escape(target)}\.\d+", each)),
        RELEASES[target].version,
    )
    for path, file in deployments(project):
        if path in project.pins.counted:
            yield from (replace(each, turn=LAST_TURN) for each in _of_file(project, path, file, release))


def _of_file(project: Project, path: str, file: Deployment, release: str) -> Iterator[Finding]:
    target = airflow3(project)
    behind = [each for each in file.versions if is_behind(_specifier(each), target)]
    old = [each for own, each in project.pins.of_airflow if own == path and is_behind(each.specifier, target)]
    if file.relock:
        of_airflow_2 = [
            each
            for each in file.pins
            if each.name == "apache-airflow-providers-fab" and each.specifier.startswith("==1.")
        ]
        if spans := [each.span for each in behind] + [each.span for each in (*old, *of_airflow_2)]:
            message = (
                "This generated file is for an older Airflow. "
                f"Once its sources ask for {release}, {file.relock}."
            )
            yield report(project, Site(path, spans[0]), "breaks", message)
        return
    for version in file.versions:
        yield from _version(project, path, version, release if version in behind else None)
    dotenv = project.sites.files.get(project.sites.beside(path, ".env"))
    variables = (*behind, *(dotenv.versions if dotenv and file.images else ()))
    is_followed = any(each.kind in ("number", "image") for each in variables)
    for pin in (each for each in old if not any(each.span.holds(own.span) for own in file.versions)):
        if file.managed:
            way_out = _TO_CHOOSE[file.managed].format(target=target)
            message = (
                f"{file.managed} runs an older Airflow here. {way_out}. "
                "If it offers none, give --target one that it does."
            )
            yield report(project, Site(path, pin.span), "breaks", message)
        elif not is_followed:
            yield report(
                project,
                Site(path, pin.span),
                "breaks",
                f"This names an older Airflow. Make it {release} by hand.",
            )


def _specifier(version: Version) -> str:
    """Only its lower bound counts."""
    number = version.text.lstrip("^~= ")
    return (
        f"=={number}"
        if number[:1].isdigit() and "," not in number
        else re.sub(r"\^|~(?!=)", ">=", version.text)
    )


def _version(project: Project, path: str, version: Version, release: str | None) -> Iterator[Finding]:
    target, site = airflow3(project), Site(path, version.span)
    edits, said, differs = list[Amend](), list[str](), ""
    if release:
        edits.append(swap(path, version.span, _moved(version, release)))
        said.append(f"Airflow {version.text.lstrip('=')} becomes {release}.")
    pythons = RELEASES[target].pythons
    if release and version.python and version.python.text not in pythons:
        edits.append(swap(path, version.python.span, pythons[0]))
        differs = (
            f"Python {version.python.text} becomes {pythons[0]}, the oldest that Airflow {target} supports."
        )
    if release and version.kind in ("requirement", "poetry") and project.sites.files[path].has_exact_pins:
        differs = "This file's other exact pins may conflict through their own dependencies: resolve it once."
    if release and version.kind == "constraints":
        differs += " Your other pins now have to agree with that release's constraints."
    lost = [
        (name, span)
        for text, span in version.extras
        if has_lost_extra(name := re.sub("[._]", "-", text.lower()), target)
    ]
    for name, span in lost:
        if name in DROPPED_EXTRAS:
            edits.append(swap(path, span, DROPPED_EXTRAS[name]))
            said.append(f"The extra {name} is now {DROPPED_EXTRAS[name]}.")
        elif name in _NEEDLESS_EXTRAS:
            yield report(
                project, Site(path, span), "modernize", f"The extra {name} is gone, and is not needed."
            )
        else:
            yield report(
                project,
                Site(path, span),
                "breaks",
                f"The extra {name} is gone. Require what you used of it by name.",
            )
    if edits:
        yield report(project, site, "breaks", " ".join(said), *edits, differs=differs.strip())


def _moved(version: Version, release: str) -> str:
    """In the same form: an exact pin stays exact, and a range stays a range."""
    sign = re.match(r"[^\d]*", version.text)
    assert sign
    if "," in version.text or sign[0].startswith(("<", "!")):
        return f">={release},<4"
    return sign[0].replace(">", ">=").replace(">==", ">=") + (
        release.rpartition(".")[0] + ".*" if "*" in version.text else release
    )
