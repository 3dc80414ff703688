"""Make the temporary copies that are loaded, so that the user's tree is never touched."""

import os
import shutil
import subprocess
from pathlib import Path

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


def copy_earlier_state(before: str, root: Path, selected: Path, copy: Path, current: Path) -> None:
    """`before` is a git ref, or a folder with the earlier state of `root / selected`.

    `current` is a copy of `root`.
    """
    folder = Path(before).resolve()
    if not folder.is_dir():
        _check_out(before, root, copy, current)
        return
    counterpart = selected if (root / selected).is_dir() else selected.parent
    depth = len(counterpart.parts)
    if not depth or folder.parts[-depth:] == counterpart.parts:
        copy_project(Path(*folder.parts[: len(folder.parts) - depth]), copy)
    else:
        copy_project(root, copy)
        shutil.rmtree(copy / counterpart)
        copy_project(folder, copy / counterpart)


def _check_out(ref: str, root: Path, copy: Path, current: Path) -> None:
    def git(*arguments: str, own_index: bool = True) -> str:
        environment = {
            **os.environ,
            **({"GIT_INDEX_FILE": str(copy.parent / "git-index")} if own_index else {}),
        }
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
    # What git does not keep is taken as it is now: ignored files, and the content of submodules.
    entries = (line.partition("\t") for line in git("ls-files", "--stage", "-z", own_index=False).split("\0"))
    submodules = [name for mode, _, name in entries if mode.startswith("160000")]
    ignored = git(
        "ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z", own_index=False
    )
    for name in filter(None, [*submodules, *ignored.split("\0")]):
        _add_if_absent(current / name, copy / name)


def _add_if_absent(source: Path, copy: Path) -> None:
    if source.is_dir() and not source.is_symlink():
        for each in source.iterdir():
            _add_if_absent(each, copy / each.name)
    elif source.exists() and not os.path.lexists(copy):
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, copy, follow_symlinks=False)
