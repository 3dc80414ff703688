"""One whole verification: copy, migrate, start both Airflows, load and judge."""

import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import click

from codemods.core.settings import Settings
from codemods.files.roots import catch_all_folders, project_root
from codemods.verify import copies, deployment
from codemods.verify.airflow_process import LOAD_SECONDS, RUN_SECONDS, AirflowProcess, Trigger
from codemods.verify.dependencies import requirements_for
from codemods.verify.environments import airflow_python
from codemods.verify.errors import VerifyError
from codemods.verify.judge import Judge, side_by_side
from codemods.verify.layout import Tree
from codemods.verify.masking import Mask
from codemods.verify.providers import imported_providers
from codemods.verify.report import Report
from codemods.verify.sides import Side
from codemods.verify.snapshots import Dag

STANDARD_PROVIDER = "apache-airflow-providers-standard"


@dataclass(frozen=True, kw_only=True)
class Request:
    path: Path
    before: str | None = None  # A git ref or a folder. None: migrate a copy of `path`.
    rewrite_options: dict[str, Any] = field(default_factory=dict)  # Named like the fields of `Settings`.
    secrets: dict[str, str] = field(default_factory=dict)  # AIRFLOW_VAR_* and AIRFLOW_CONN_*.
    import_paths: Sequence[Path] = ()
    run: Sequence[str] = ()
    conf: dict[str, Any] = field(default_factory=dict)
    airflow2_python: Path | None = None
    airflow3_python: Path | None = None
    requirements: Sequence[Path] = ()
    airflow2_requirements: Sequence[Path] = ()
    airflow3_requirements: Sequence[Path] = ()
    load_timeout: float = LOAD_SECONDS
    run_timeout: float = RUN_SECONDS

    @cached_property
    def root(self) -> Path:
        return project_root(self.path.resolve())

    @cached_property
    def settings(self) -> Settings:
        return deployment.settings_for(self.path.resolve(), self.root, self.rewrite_options)


def run_verification(request: Request) -> Report:
    if os.name != "posix":
        raise VerifyError("Airflow does not run on Windows; use WSL")
    if request.root in catch_all_folders():
        raise VerifyError(f"{request.root} would be copied whole; put the DAGs in a folder of their own")
    with ExitStack() as stack:
        scratch = stack.enter_context(
            tempfile.TemporaryDirectory(prefix="airflow-verify-", ignore_cleanup_errors=True)
        )
        old_tree, new_tree = _copy_trees(request, Path(scratch).resolve())
        old, new = (
            stack.enter_context(closing(airflow)) for airflow in _start_airflows(request, old_tree, new_tree)
        )
        for airflow, major in ((old, "2"), (new, "3")):
            if not airflow.version.startswith(f"{major}."):
                raise VerifyError(f"--airflow{major}-python holds Airflow {airflow.version}")

        _say(f"Loading DAG files on Airflow {old.version} and {new.version}")
        before, after = Side(old, old_tree, request.conf), Side(new, new_tree, request.conf)
        side_by_side(before.load, lambda: after.load(_count_files if sys.stderr.isatty() else None))
        _check_that_dags_exist(request, before)

        def plan(dag_id: str, _old: Dag, _new: Dag) -> list[tuple[Trigger, Trigger]]:
            if dag_id not in request.run:
                return []
            _say(f"Running {dag_id} on both")
            return [(Trigger(request.conf), Trigger(request.conf))]

        results = Judge(before, after, request.settings.schedules == "airflow3").results(plan)
        return Report(old.version, new.version, list(map(Mask(os.environ | request.secrets).result, results)))


def _copy_trees(request: Request, scratch: Path) -> tuple[Tree, Tree]:
    root = request.root
    selected = request.path.resolve().relative_to(root)
    import_paths = tuple(_within_project(path, root) for path in request.import_paths)
    # The copies keep the root's name, under which some projects import themselves.
    trees = (scratch / side / root.name for side in ("before", "after"))
    old, new = (Tree(each, (selected,), import_paths, request.settings.exclude) for each in trees)
    copies.copy_project(root, new.root)
    if request.before is not None:
        copies.copy_earlier_state(request.before, root, selected, old.root)
    else:
        _say("Migrating a temporary copy")
        copies.copy_project(root, old.root)
        options = request.rewrite_options | {"target": request.settings.target}
        if not deployment.states_catchup(old.root, request.settings):
            name = "AIRFLOW__SCHEDULER__CATCHUP_BY_DEFAULT"
            options["catchup_by_default"] = deployment.old_site(old.root, request.settings)[name] == "True"
            _say(f"catchup_by_default is not stated; both sides take {options['catchup_by_default']}")
        if complaint := copies.migrate(new.root, options):
            _say(complaint)
    return old, new


def _within_project(path: Path, root: Path) -> Path:
    """Relative where it lies in the project, so that each side imports its own copy."""
    path = path.resolve()
    return path.relative_to(root) if path.is_relative_to(root) else path


def _start_airflows(request: Request, old_tree: Tree, new_tree: Tree) -> Iterator[AirflowProcess]:
    old_providers: set[str] = set()
    new_providers: set[str] = set()
    if not (request.airflow2_python and request.airflow3_python):
        old_providers, new_providers = imported_providers(old_tree), imported_providers(new_tree)
        # An old import path does not name its provider. The migrated code does.
        old_providers |= new_providers - {STANDARD_PROVIDER}

    def built(version: str, providers: set[str], own_files: Sequence[Path]) -> Path:
        return airflow_python(
            version, requirements_for(version, providers, request.requirements, own_files), _say
        )

    old_site = deployment.old_site(old_tree.root, request.settings)
    pythons = (
        request.airflow2_python
        or built(deployment.OLD_RELEASE, old_providers, request.airflow2_requirements),
        request.airflow3_python
        or built(str(request.settings.target), new_providers, request.airflow3_requirements),
    )
    for python, site in zip(pythons, (old_site, deployment.upgraded_site(old_site)), strict=True):
        # Not resolved: following a virtual environment's link would leave that environment.
        yield AirflowProcess(
            python.absolute(), site | request.secrets, request.load_timeout, request.run_timeout
        )


def _check_that_dags_exist(request: Request, before: Side) -> None:
    some_failed = any(file.error for file in before.files.values())
    if not before.dags and not some_failed:
        raise VerifyError(f"Airflow 2 finds no DAG in {request.before or request.path}")
    unknown = set(request.run) - {key.dag_id for key in before.dags}
    if unknown:
        hint = "; run without --run to see which files do not load" if some_failed else ""
        raise VerifyError(f"--run: Airflow 2 has no DAG called {', '.join(sorted(unknown))}{hint}")


def _say(message: str) -> None:
    click.echo(message, err=True)


def _count_files(done: int, total: int) -> None:
    click.echo(f"\r{done} of {total} files", err=True, nl=done == total)
