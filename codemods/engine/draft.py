"""Looking at a project as it would be with other content in some files, without touching it."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from msgspec.structs import replace

from codemods.core.findings import Finding
from codemods.core.outcome import Outcome
from codemods.files.discover import Tree


@contextlib.contextmanager
def drafted(tree: Tree, contents: Mapping[str, bytes]) -> Iterator[Tree]:
    """A temporary mirror of `tree`, for reading only, in which these files hold this content."""
    with tempfile.TemporaryDirectory(prefix="airflow-codemods-") as scratch:
        # The mirror keeps the root's name, under which some projects import themselves.
        root = os.path.join(os.path.realpath(scratch), os.path.basename(tree.root) or "root")
        mirrored = _mover(tree.root, root)
        paths = sorted({*tree.files, *contents})
        for path in paths:
            copy = Path(mirrored(path))
            copy.parent.mkdir(parents=True, exist_ok=True)
            if path in contents:
                copy.write_bytes(contents[path])
            else:
                _link(path, copy)
        yield Tree(root, tuple(map(mirrored, paths)), frozenset(map(mirrored, tree.named)), ())


def _link(path: str, copy: Path) -> None:
    try:
        copy.symlink_to(path)
    except OSError:  # Windows grants links to few users.
        shutil.copyfile(path, copy)


def relocated(outcome: Outcome, root: str) -> Outcome:
    """The outcome of a mirror, with the paths of the project at `root`."""
    moved = _mover(outcome.root, root)

    def follow(finding: Finding) -> Finding:
        edited, parts = tuple(map(moved, finding.edited)), tuple(map(follow, finding.parts))
        return replace(finding, path=moved(finding.path), edited=edited, parts=parts)

    return replace(
        outcome,
        root=root,
        findings=tuple(map(follow, outcome.findings)),
        problems=tuple(replace(each, path=moved(each.path)) for each in outcome.problems),
        site_settings=tuple(
            replace(each, path=each.path and moved(each.path)) for each in outcome.site_settings
        ),
        skipped=tuple(replace(each, path=moved(each.path)) for each in outcome.skipped),
        dags=tuple(each._replace(file=moved(each.file)) for each in outcome.dags),
        unnamed=tuple(each._replace(path=moved(each.path)) for each in outcome.unnamed),
        dag_files=tuple(map(moved, outcome.dag_files)),
        changes=tuple(replace(each, path=moved(each.path)) for each in outcome.changes),
        together=tuple(tuple(map(moved, paths)) for paths in outcome.together),
    )


def _mover(old_root: str, new_root: str) -> Callable[[str], str]:
    return lambda path: os.path.join(new_root, os.path.relpath(path, old_root))
