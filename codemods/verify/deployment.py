"""The two sites' settings and the target release, found as `fix` finds them."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from codemods.core.settings import Settings
from codemods.engine.cache import Cache
from codemods.engine.gather import gather
from codemods.facts.deployment import SECTIONS
from codemods.files.discover import discover
from codemods.model.pins import Pins
from codemods.model.site import OldSite
from codemods.model.sites import Sites
from codemods.settings.workspaces import workspace_of_file

OLD_RELEASE = "2.11"
# A site keeps these when it upgrades. The others take Airflow 3's defaults.
KEPT_ON_UPGRADE = ("AIRFLOW__CORE__DEFAULT_TIMEZONE", "AIRFLOW__CORE__DAG_RUN_CONF_OVERRIDES_PARAMS")


def old_site(root: Path, settings: Settings) -> dict[str, str]:
    """The Airflow 2 site's settings as environment variables."""
    site = OldSite(_sites(root), settings)
    return {
        f"AIRFLOW__{section}__{name}".upper(): site.setting(name).value for name, section in SECTIONS.items()
    }


def upgraded_site(old: Mapping[str, str], schedules: str = "airflow2") -> dict[str, str]:
    kept = {name: value for name, value in old.items() if name in KEPT_ON_UPGRADE}
    if schedules == "site":  # The DAGs count on the new site to schedule as the old one did.
        kept |= {name: value for name, value in old.items() if name.startswith("AIRFLOW__SCHEDULER__")}
        kept["AIRFLOW__SCHEDULER__CREATE_DELTA_DATA_INTERVALS"] = "True"
    return kept


def settings_for(path: Path, root: Path, options: Mapping[str, Any]) -> Settings:
    """The options laid over the project's own settings, always with an Airflow 3 as the target."""
    settings = workspace_of_file(str(path / "any.py" if path.is_dir() else path), options).settings
    if settings.target in (None, OLD_RELEASE):
        return replace(settings, target=Pins(_sites(root)).target)
    return settings


def airflow_pins(root: Path) -> list[str]:
    """The specifiers that images, requirements and other files give Airflow 2, production's first."""
    sites = _sites(root)
    pins = sorted(Pins(sites).of_airflow, key=lambda each: (-sites.weight(each[0]), each[0].count("/")))
    return [pin.specifier for _, pin in pins if pin.specifier.lstrip("=~<>").startswith("2.")]


def warnings(root: Path) -> list[str]:
    return list(filter(None, [Pins(_sites(root)).beyond_the_newest]))


def states_catchup(root: Path, settings: Settings) -> bool:
    return OldSite(_sites(root), settings).catches_up("") is not None


def forget() -> None:
    """For the end of a run, during which each tree is read once."""
    _sites.cache_clear()


@cache
def _sites(root: Path) -> Sites:
    tree = discover(str(root), [str(root)])
    tree = replace(tree, files=tuple(file for file in tree.files if not file.endswith(".py")))
    return Sites(str(root), gather(tree, 1, Cache(tree, enabled=False)))
