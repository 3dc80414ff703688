"""What the user asked `verify` for."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from codemods.core.settings import Settings
from codemods.files.roots import project_root
from codemods.verify import deployment
from codemods.verify.airflow_process import LOAD_SECONDS, RUN_SECONDS


@dataclass(frozen=True, kw_only=True)
class Request:
    path: Path
    before: str | None = None  # A git ref or a folder. None: migrate a copy of `path`.
    rewrite_options: dict[str, Any] = field(default_factory=dict)  # Named like the fields of `Settings`.
    secrets: dict[str, str] = field(default_factory=dict)  # AIRFLOW_VAR_* and AIRFLOW_CONN_*.
    import_paths: Sequence[Path] = ()
    run: Sequence[str] = ()
    conf: dict[str, Any] = field(default_factory=dict)
    stand_ins: dict[str, str] = field(default_factory=dict)  # With what a callable returns, as JSON.
    stand_in_missing: bool = False
    airflow2_python: Path | None = None
    airflow3_python: Path | None = None
    project_requirements: bool = True
    requirements: Sequence[Path] = ()
    airflow2_requirements: Sequence[Path] = ()
    airflow3_requirements: Sequence[Path] = ()
    install_only: bool = False
    load_timeout: float = LOAD_SECONDS
    run_timeout: float = RUN_SECONDS

    @cached_property
    def root(self) -> Path:
        return project_root(self.path.resolve())

    @cached_property
    def settings(self) -> Settings:
        return deployment.settings_for(self.path.resolve(), self.root, self.rewrite_options)
