"""Name the provider distributions, from the requirements that Airflow itself declares."""

from importlib.metadata import distributions

from packaging.requirements import Requirement

from codemods.data.moves import TARGETS
from inventory.paths import PROVIDER_DISTRIBUTION, provider_package
from inventory.releases import site_packages


def _required_providers(version: str, distribution: str) -> list[Requirement]:
    installed = distributions(name=distribution, path=[str(site_packages(version))])
    requirements = (Requirement(line) for found in installed for line in found.requires or ())
    return [requirement for requirement in requirements if requirement.name.startswith(PROVIDER_DISTRIBUTION)]


def by_package() -> dict[str, str]:
    required = [
        requirement.name
        for version in TARGETS
        for distribution in ("apache-airflow", "apache-airflow-core")
        for requirement in _required_providers(version, distribution)
    ]
    return {provider_package(name.removeprefix(PROVIDER_DISTRIBUTION)): name for name in sorted(required)}


def preinstalled() -> list[str]:
    """Those that every Airflow 3 brings with it."""
    required = [
        {found.name for found in _required_providers(version, "apache-airflow-core") if not found.marker}
        for version in TARGETS[1:]
    ]
    return sorted(set.intersection(*required))
