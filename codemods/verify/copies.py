"""Make the temporary copies that are loaded, so that the user's tree is never touched."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from codemods.verify.errors import VerifyError
from codemods.verify.layout import is_ignored, walk


def copy_project(source: Path, copy: Path) -> None:
    def ignored(parent: str, names: list[str]) -> list[str]:
        paths = [Path(parent, name) for name in names]
        return [path.name for path in paths if not _is_worth_copying(path, copy)]

    try:
        shutil.copytree(source, copy, symlinks=True, ignore=ignored, copy_function=_copy_writable)
        for parent, folders, files in walk(copy):
            parent.chmod(parent.stat().st_mode | 0o700)
            for link in filter(Path.is_symlink, (parent / name for name in folders + files)):
                _confine(link, (source / link.relative_to(copy)).resolve(), source, copy)
    except (OSError, RuntimeError) as error:
        raise VerifyError(f"cannot copy {source}: {error}") from error


def _copy_writable(source: str | Path, copy: str | Path) -> None:
    shutil.copyfile(source, copy)
    os.chmod(copy, os.stat(source).st_mode | 0o600)


def _is_worth_copying(path: Path, copy: Path) -> bool:
    if not os.access(path, os.R_OK):
        return False
    return not (is_ignored(path) or path == copy.parent.parent) if path.is_dir() else path.is_file()


def _confine(link: Path, target: Path, source: Path, copy: Path) -> None:
    """A link must not lead out of the copy, where the migration would write through it."""
    link.unlink()
    if target.is_relative_to(source):
        link.symlink_to(os.path.relpath(copy / target.relative_to(source), link.parent))
    elif target.is_file():
        _copy_writable(target, link)
    elif not source.is_relative_to(target):
        copy_project(target, link)


def copy_earlier_state(before: str, root: Path, selected: Path, copy: Path) -> None:
    """`before` is a git ref, or a folder that holds the earlier state of `root / selected`."""
    folder = Path(before).resolve()
    if not folder.is_dir():
        _check_out(before, root, copy)
        return
    counterpart = selected if (root / selected).is_dir() else selected.parent
    depth = len(counterpart.parts)
    if not depth or folder.parts[-depth:] == counterpart.parts:
        copy_project(Path(*folder.parts[: len(folder.parts) - depth]), copy)
    else:
        copy_project(root, copy)
        shutil.rmtree(copy / counterpart)
        copy_project(folder, copy / counterpart)


def _check_out(ref: str, root: Path, copy: Path) -> None:
    def git(*arguments: str) -> str:
        environment = {**os.environ, "GIT_INDEX_FILE": str(copy.parent / "git-index")}
        try:
            result = subprocess.run(
                ["git", *arguments], cwd=root, env=environment, capture_output=True, text=True
            )
        except OSError as error:
            raise VerifyError(f"--before {ref} is not a folder, and git did not start: {error}") from error
        if result.returncode:
            raise VerifyError(f"--before {ref} is neither a folder nor a git ref: {result.stderr.strip()}")
        return result.stdout.strip()

    copy.mkdir(parents=True)
    git("read-tree", git("rev-parse", "--verify", "--end-of-options", f"{ref}:./"))
    repository = git("rev-parse", "--absolute-git-dir")
    git("-C", str(copy), f"--git-dir={repository}", "--work-tree=.", "checkout-index", "-a")


def migrate(copy: Path, options: Mapping[str, Any]) -> str:
    """Run `fix` on the copy. Returns its complaint about any file that it could not handle."""
    arguments = ["--no-cache", "--format=json", *_as_arguments(options)]
    command = [sys.executable, "-m", "codemods", "fix", *arguments, str(copy)]
    (copy / ".git").mkdir()  # Marks the project's root, wherever the temporary folder lies.
    result = subprocess.run(command, cwd=copy.parent, capture_output=True, text=True)
    (copy / ".git").rmdir()
    if result.returncode and not result.stdout:
        raise VerifyError(f"fix failed on the temporary copy:\n{result.stderr.strip()}")
    return result.stderr.strip() if result.returncode > 1 else ""


def _as_arguments(options: Mapping[str, Any]) -> Iterator[str]:
    for name, value in options.items():
        option = name.replace("_", "-")
        if isinstance(value, bool):
            yield f"--{option}" if value else f"--no-{option}"
        elif value is not None:
            yield from (f"--{option}={item}" for item in (value if isinstance(value, tuple) else [value]))
