"""The old site's settings, and the Airflow 3 that the project aims for."""

import os
import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import PurePath

from msgspec.structs import replace

from codemods.data import TARGETS
from codemods.facts.deployment import FULL_IMAGE, OTHER_SITE, SLIM_IMAGE
from codemods.facts.file import FileFacts
from codemods.outcome import SiteSetting
from codemods.settings import Settings

_DEFAULTS = {
    "catchup_by_default": "True",
    "default_timezone": "UTC",
    "dag_run_conf_overrides_params": "True",
    "create_cron_data_intervals": "True",
    "dag_ignore_file_syntax": "regexp",
}
_SPELLINGS = {"true": "True", "t": "True", "1": "True", "false": "False", "f": "False", "0": "False"}
_SPELLINGS |= {"utc": "UTC"}
# Anything else is a placeholder or a variable's name.
_VALID_VALUES = {
    "default_timezone": r"system|[A-Z][A-Za-z]+(/[\w/+-]+)?",
    "dag_ignore_file_syntax": "regexp|glob",
}
_FOR_TESTS = re.compile(r"(^|[/_.-])((unit)?tests?|ci)([/_.-]|$)|\.github/")
_FOR_PRODUCTION = re.compile(r"(^|[/_.-])(?<!non[_-])(?<!pre[_-])(prod|production|prd)([/_.-]|$)")

_AIRFLOWS = ("apache-airflow", "apache-airflow-core", FULL_IMAGE, SLIM_IMAGE, OTHER_SITE)
_LOWER_BOUND = re.compile(r"(?:^|,)(?:={1,3}|~=?|\^|>=?)?(\d+)(?:\.(\d+))?")


class OldSite:
    """A repository may hold several deployments. A file's settings hold for the nearest DAGs around it."""

    def __init__(self, root: str, files: Mapping[str, FileFacts], settings: Settings) -> None:
        self._root, self._files, self._settings = root, files, settings
        self._found: dict[str, list[tuple[str, SiteSetting]]] = {}
        self.consulted: dict[SiteSetting, None] = {}  # those that mattered to a finding

    def setting(self, name: str, dag_file: str | None = None) -> SiteSetting:
        """Look a setting up, for one DAG file or for all, without counting it as one that mattered."""
        if (chosen := getattr(self._settings, name, None)) is not None:
            return SiteSetting(name, _normal(str(chosen)), from_option=True)
        found = self._everywhere(name)
        own = [(folder, each) for folder, each in found if not dag_file or dag_file.startswith(folder)]
        if not own:
            # The file beside those other DAGs may still be the one that these run under.
            is_disputed = any(each.value != _DEFAULTS[name] for _, each in found)
            return SiteSetting(name, _DEFAULTS[name], disputed=is_disputed)
        ranked = [((-len(folder) if dag_file else 0, self._rank(each)), each) for folder, each in own]
        best = min(rank for rank, _ in ranked)
        first, *others = (each for rank, each in ranked if rank == best)
        return replace(first, disputed=any(each.value != first.value for each in others))

    def consult(self, name: str, dag_file: str | None = None) -> SiteSetting:
        setting = self.setting(name, dag_file)
        self.consulted[setting] = None
        return setting

    def _everywhere(self, name: str) -> list[tuple[str, SiteSetting]]:
        """Each place that sets `name`, with the folder that it holds for."""
        if name not in self._found:
            self._found[name] = [
                (self._folder_served(path), SiteSetting(name, _normal(value), path, line))
                for path, file in self._files.items()
                for setting, value, line in file.site_settings
                if setting == name and re.fullmatch(_VALID_VALUES.get(name, "True|False"), _normal(value))
            ]
        return self._found[name]

    @cached_property
    def _dag_files(self) -> list[str]:
        real = (file for file in self._files.values() if not file.is_test)
        return [file.path for file in real if any(trace.dags for trace in file.traces)]

    def _folder_served(self, path: str) -> str:
        folders = (f"{folder}{os.sep}" for folder in PurePath(path).parents)
        return next((each for each in folders if any(dag.startswith(each) for dag in self._dag_files)), "")

    def _rank(self, setting: SiteSetting) -> tuple[bool, bool, bool]:
        """A test's file counts last and production's first. An environment variable overrides airflow.cfg."""
        path = os.path.relpath(setting.path, self._root).replace(os.sep, "/")
        return bool(_FOR_TESTS.search(path)), not _FOR_PRODUCTION.search(path), ".cfg" in path


def _normal(value: str) -> str:
    return _SPELLINGS.get(value.lower(), value)


def pinned_versions(files: Iterable[FileFacts], *names: str) -> list[tuple[int, int]]:
    """The oldest major and minor version that each requirement of these names allows. By default, Airflow."""
    return [
        (int(bound[1]), int(bound[2] or 0))
        for file in files
        for name, specifier, _ in file.requirements
        if name.partition("[")[0] in (names or _AIRFLOWS) and (bound := _LOWER_BOUND.search(specifier))
    ]


def pinned_target(files: Iterable[FileFacts]) -> str:
    """The oldest Airflow 3 that the project's requirements allow, if they ask for 3; else the newest."""
    oldest = min((minor for major, minor in pinned_versions(files) if major == 3), default=None)
    return f"3.{oldest}" if f"3.{oldest}" in TARGETS else TARGETS[-1]
