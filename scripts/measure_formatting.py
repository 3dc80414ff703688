"""Count the files that a formatter accepts before `fix`, and those of them that it refuses afterwards.

    python scripts/measure_formatting.py [--pinned] REPOSITORY...

Each repository is copied. The judges are the formatters' own commands, which find the project's settings
and get the arguments of its pre-commit hooks. Exit 1 if a formatter that the project names refuses a file.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import click
import yaml

# For each judge: its command, the ids of its hooks, and what precedes the name of a file that it refuses.
JUDGES = {
    "black": ("black --check", ("black",), r"(?:would reformat|cannot \w+:?) "),
    "ruff format": ("ruff format --diff --no-cache", ("ruff-format",), "^--- "),
    "isort": ("isort --check", ("isort",), "ERROR: "),
    "ruff I": ("ruff check --no-fix --no-cache --select I --output-format concise", (), "^"),
}
SETTINGS = ("*.toml", "*.cfg", "tox.ini", ".pre-commit-config.yaml", "Makefile", "*requirements*")


def command_of(judge: str, root: Path, pinned: bool) -> list[str]:
    line, ids, _ = JUDGES[judge]
    program, *arguments = line.split()
    config = root / ".pre-commit-config.yaml"
    repos: list[Any] = yaml.safe_load(config.read_bytes())["repos"] if config.exists() else []
    hooks = [(repo, hook) for repo in repos for hook in repo["hooks"] if hook["id"] in ids]
    for repo, hook in hooks:
        arguments += (each for each in hook.get("args", ()) if each not in ("--diff", "--color", "--verbose"))
        if pinned:
            release = f"{program}=={repo['rev'].lstrip('v')}"
            return [sys.executable, "-m", "uv", "tool", "run", "--with", "click<8.1", release, *arguments]
    return [str(Path(sys.executable).with_name(program)), *arguments]


def refused(judge: str, root: Path, names: list[str], pinned: bool) -> set[str]:
    command = [*command_of(judge, root, pinned), *names]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
    said = (done.stdout + done.stderr).replace(f"{root}/", "")
    found = {name for name in names if re.search(JUDGES[judge][2] + re.escape(name), said, re.MULTILINE)}
    if done.returncode and not found:
        click.echo(f"{judge} fails on {root.name}: {said.strip().splitlines()[-1]}", err=True)
        return set(names)
    return found


def is_named(judge: str, root: Path) -> bool:
    texts = (
        file.read_text(errors="replace") for each in SETTINGS for file in root.glob(each) if file.is_file()
    )
    word = r"""["' ]I(001)?["'\]]""" if judge == "ruff I" else judge.replace(" ", ".")
    return any(re.search(rf"(?m)^(?!.*(#|profile|ruff.lint.).*{word}).*{word}", text) for text in texts)


@click.command(help=__doc__)
@click.argument("repositories", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--pinned", is_flag=True, help="Judge with the releases that the hooks pin.")
@click.option("--keep", type=click.Path(path_type=Path), help="Leave the rewritten copies in this folder.")
def main(repositories: tuple[Path, ...], pinned: bool, keep: Path | None) -> None:
    accepted: Counter[tuple[bool, str]] = Counter()
    failing: Counter[tuple[bool, str]] = Counter()
    for before in map(Path.resolve, repositories):
        with tempfile.TemporaryDirectory() as scratch:
            after = (keep or Path(scratch)).resolve() / before.name
            shutil.copytree(before, after, symlinks=True, ignore=shutil.ignore_patterns(".git"))
            (after / ".git").mkdir()
            fix = ["fix", ".", "--no-cache", "--assume-airflow2", "--catchup-by-default"]
            subprocess.run(
                [sys.executable, "-m", "codemods", *fix], cwd=after, capture_output=True, check=False
            )
            files = (str(each.relative_to(after)) for each in after.rglob("*.py") if each.is_file())
            changed = [name for name in files if (before / name).read_bytes() != (after / name).read_bytes()]
            for judge in JUDGES if changed else ():
                named = is_named(judge, before)
                if not (named or judge.startswith("ruff")):  # black is slow, and ruff's defaults are its own
                    continue
                good = sorted(set(changed) - refused(judge, before, changed, pinned))
                bad = refused(judge, after, good, pinned) if good else set()
                accepted[named, judge] += len(good)
                failing[named, judge] += len(bad)
                if named or bad:
                    counts = f"{len(changed)} rewritten, {len(good)} accepted, {len(bad)} refused"
                    click.echo(f"{before.name}: {judge}{'' if named else ' (not named)'}: {counts}", nl=False)
                    click.echo("".join(f" {name}" for name in sorted(bad)[:3]))
    for (named, judge), count in sorted(accepted.items(), reverse=True):
        where = "the project names it" if named else "it does not"
        click.echo(f"{judge}, where {where}: {failing[named, judge]} of {count} refused after fix")
    sys.exit(any(count for (named, _), count in failing.items() if named))


if __name__ == "__main__":
    main()
