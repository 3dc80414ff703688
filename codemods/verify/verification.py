"""One whole verification: copy, migrate, start both Airflows, load and judge."""

import dataclasses
import os
import sys
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

import click

from codemods.files.roots import catch_all_folders
from codemods.verify import copies, deployment, disclosure
from codemods.verify.airflow_process import AirflowProcess, Trigger
from codemods.verify.errors import VerifyError
from codemods.verify.installation import Installation
from codemods.verify.judge import Judge, side_by_side
from codemods.verify.layout import Tree
from codemods.verify.masking import Mask
from codemods.verify.migration import Migration, migrate
from codemods.verify.report import Report
from codemods.verify.request import Request
from codemods.verify.sides import Side
from codemods.verify.snapshots import Dag
from codemods.verify.standing_in import stand_in_for_what_is_missing, with_new_paths


def run_verification(request: Request) -> Report | None:
    """None if it was only to install."""
    if os.name != "posix":
        raise VerifyError("Airflow does not run on Windows; use WSL")
    if request.root in catch_all_folders():
        raise VerifyError(f"{request.root} would be copied whole; put the DAGs in a folder of their own")
    with ExitStack() as stack:
        stack.callback(deployment.forget)
        scratch = stack.enter_context(
            tempfile.TemporaryDirectory(prefix="airflow-verify-", ignore_cleanup_errors=True)
        )
        old_tree, new_tree, migration = _copy_trees(request, Path(scratch).resolve())
        roots = [old_tree.root, new_tree.root]
        mask = Mask(request.secrets, request.conf, os.environ, lambda: disclosure.public_words(roots))
        try:
            return _verify(request, (old_tree, new_tree), migration, mask, stack)
        except VerifyError as error:
            raise VerifyError(mask.value(str(error))) from None


def _verify(
    request: Request, trees: tuple[Tree, Tree], migration: Migration, mask: Mask, stack: ExitStack
) -> Report | None:
    installation = Installation(request, *trees, lambda message: _say(mask.value(message)))
    pythons = installation.pythons()
    notes = mask.value([*installation.notes, *deployment.warnings(request.root)])
    if request.install_only:
        _say("\n".join([*notes, "Both environments are ready."]))
        return None
    old_site = deployment.old_site(trees[0].root, request.settings)
    sites = old_site, deployment.upgraded_site(old_site, request.settings.schedules)
    sides, stand_ins = [], with_new_paths(request.stand_ins, str(request.settings.target))
    for python, tree, site in zip(pythons, trees, sites, strict=True):
        # Not resolved: following a virtual environment's link would leave that environment.
        airflow = AirflowProcess(
            python.absolute(), site | request.secrets, request.load_timeout, request.run_timeout
        )
        tree = dataclasses.replace(tree, import_paths=(*tree.import_paths, *installation.folders))
        sides.append(Side(stack.enter_context(closing(airflow)), tree, request.conf, stand_ins))
    before, after = sides
    for side, major in ((before, "2"), (after, "3")):
        if not side.airflow.version.startswith(f"{major}."):
            raise VerifyError(f"--airflow{major}-python holds Airflow {side.airflow.version}")

    _say(f"Loading DAG files on Airflow {before.airflow.version} and {after.airflow.version}")
    side_by_side(before.load, lambda: after.load(_count_files if sys.stderr.isatty() else None))
    if request.stand_in_missing:
        stand_in_for_what_is_missing(before, after)
    _check_that_dags_exist(request, before)

    def plan(dag_id: str, _old: Dag, _new: Dag) -> list[tuple[Trigger, Trigger]]:
        if dag_id not in request.run:
            return []
        _say(f"Running {dag_id} on a site of each")
        return [(Trigger(request.conf), Trigger(request.conf))]

    results = Judge(before, after, migration).results(plan)
    used = {name.partition(" ")[2] for result in results for name in result.stand_ins}
    notes += (
        f"No file used --stand-in {name} as it loaded." for name in request.stand_ins if name not in used
    )
    masked = [disclosure.masked(result, sides, mask) for result in results]
    return Report(before.airflow.version, after.airflow.version, masked, notes)


def _copy_trees(request: Request, scratch: Path) -> tuple[Tree, Tree, Migration]:
    root = request.root
    selected = request.path.resolve().relative_to(root)
    import_paths = tuple(_within_project(path, root) for path in request.import_paths)
    # The copies keep the root's name, under which some projects import themselves.
    trees = (scratch / side / root.name for side in ("before", "after"))
    old, new = (Tree(each, (selected,), import_paths, request.settings.exclude) for each in trees)
    copies.copy_project(root, new.root)
    if request.before is None:
        copies.copy_project(root, old.root)
        fixed = new.root
    else:
        copies.copy_earlier_state(request.before, root, selected, old.root, new.root)
        fixed = scratch / "fixed" / root.name  # Only to learn what `fix` changes on purpose.
        copies.copy_project(old.root, fixed)
    _say("Migrating a temporary copy")
    options = request.rewrite_options | {"target": request.settings.target}
    if not deployment.states_catchup(old.root, request.settings):
        name = "AIRFLOW__SCHEDULER__CATCHUP_BY_DEFAULT"
        options["catchup_by_default"] = deployment.old_site(old.root, request.settings)[name] == "True"
        _say(f"catchup_by_default is not stated; both sides take {options['catchup_by_default']}")
    migration = migrate(fixed, request.settings, options)
    if migration.complaint:
        _say(migration.complaint)
    return old, new, migration


def _within_project(path: Path, root: Path) -> Path:
    """Relative where it lies in the project, so that each side imports its own copy."""
    path = path.resolve()
    return path.relative_to(root) if path.is_relative_to(root) else path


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
