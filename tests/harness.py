"""Running the real commands on throwaway projects."""

import contextlib
import json
import os
import shutil
import textwrap
from pathlib import Path

from click.testing import CliRunner

from codemods.cli import main


@contextlib.contextmanager
def inside(folder):
    previous = os.getcwd()
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(previous)


def invoke(folder, *arguments, **options):
    with inside(folder):
        return CliRunner().invoke(main, list(arguments), catch_exceptions=False, **options)


def findings(folder, *arguments):
    """What `check` reports, as dicts."""
    return json.loads(invoke(folder, "check", "--format", "json", *(arguments or ["."])).stdout)["findings"]


def write_files(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(
            content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode()
        )


def read_files(folder):
    paths = (path for path in sorted(Path(folder).rglob("*")) if path.is_file())
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in paths if "__pycache__" not in p.parts}


def fixed(folder, source, *options):
    """`source` after `fix`, which must be stable."""
    write_files(folder, {"dag.py": source})
    assert invoke(folder, "fix", ".", *options).exit_code != 2
    assert invoke(folder, "diff", ".", *options).exit_code == 0
    return Path(folder, "dag.py").read_text()


def migrate_case(case, scratch):
    """Fix a copy of a corpus case. Returns the copy and what `fix` said of it."""
    folder = Path(shutil.copytree(case.before, Path(scratch, "dags")))
    result = invoke(folder, "fix", ".", "--format", "json", *case.arguments)
    assert result.exit_code != 2, result.output
    told = (each for each in json.loads(result.stdout)["findings"] if each["differs"] or not each["fixable"])
    lines = (
        "{path}:{line}: {rule} [{severity}] ".format(**each) + (each["differs"] or each["message"])
        for each in told
    )
    return folder, "".join(f"{line}\n" for line in lines)
