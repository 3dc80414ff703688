"""Name the provider distributions, from the requirements that Airflow itself declares."""

from importlib.metadata import distributions
from pathlib import Path

from packaging.requirements import Requirement

from codemods.airflow import TARGETS
from inventory import pins
from inventory.paths import PROVIDER_DISTRIBUTION, provider_package
from inventory.releases import site_packages, unpacked


def _required_providers(folder: Path, distribution: str) -> list[Requirement]:
    installed = distributions(name=distribution, path=[str(folder)])
    requirements = (Requirement(line) for found in installed for line in found.requires or ())
    return [requirement for requirement in requirements if requirement.name.startswith(PROVIDER_DISTRIBUTION)]


def by_package() -> dict[str, str]:
    required = [
        requirement.name
        for version in TARGETS
        for distribution in ("apache-airflow", "apache-airflow-core")
        for requirement in _required_providers(site_packages(version), distribution)
    ]
    return {provider_package(name.removeprefix(PROVIDER_DISTRIBUTION)): name for name in sorted(required)}


def preinstalled() -> list[str]:
    """Those that every Airflow 3 brings with it."""
    required = [_always_required(site_packages(version), "apache-airflow-core") for version in TARGETS[1:]]
    return sorted(set.intersection(*required))


def brought_along() -> dict[str, list[str]]:
    """The providers that come with Airflow 2, and with the newest pinned release of each provider."""
    brought = {"apache-airflow": _always_required(site_packages(TARGETS[0]), "apache-airflow")}
    everywhere = preinstalled()
    for provider, versions in pins.PROVIDERS.items():
        name = PROVIDER_DISTRIBUTION + provider
        brought[name] = _always_required(unpacked(name, versions.split()[-1]), name).difference(everywhere)
    return {name: sorted(others) for name, others in brought.items() if others}


def _always_required(folder: Path, distribution: str) -> set[str]:
    return {found.name for found in _required_providers(folder, distribution) if not found.marker}
