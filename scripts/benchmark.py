"""Time each command beside ruff, as whole processes, on a copy of a tree of repositories.

Usage: python scripts/benchmark.py TREE [--runs N] [--tenfold together] [--tenfold apart]
ruff must be installed beside this Python. The best of the runs counts, but cold runs are made once.
"""

import argparse
import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

Command = list[str]

OURS = [sys.executable, "-m", "codemods"]
CHECK = [*OURS, "check", "."]
RUFF = [str(Path(sys.executable).with_name("ruff")), "check", "--isolated", "--no-cache", "--quiet"]
RUFF_CHECK = [*RUFF, "--preview", "--select", "AIR3", "."]
RUFF_RECIPE = [[*RUFF_CHECK, "--fix", "--unsafe-fixes"], [*RUFF, "--select", "F401", "--fix", "."]]
IMPORT_CLICK = [sys.executable, "-c", "import click"]
SMALL_PROJECT = Path(__file__).parent.parent / "corpus" / "teardown_classic_pair" / "before"
FORMATS = ("concise", "json", "github", "gitlab", "sarif", "markdown", "html")


class Bench:
    def __init__(self, source: Path, scratch: Path, runs: int) -> None:
        self._source, self._runs = source, runs
        self.tree = Path(tempfile.mkdtemp(dir=scratch), "tree")
        shutil.copytree(source, self.tree, symlinks=True)
        self._added: list[Path] = []

    def restore(self) -> None:
        """Undo what ruff has rewritten."""
        for path in self.tree.rglob("*.py"):
            original = self._source / path.relative_to(self.tree)
            if not path.is_symlink() and path.stat().st_mtime_ns != original.stat().st_mtime_ns:
                shutil.copy2(original, path)

    @cached_property
    def _dag(self) -> Path:
        return next(path for path in sorted(self.tree.rglob("*.py")) if b"DAG(" in path.read_bytes())

    def edit_a_dag(self) -> None:
        self._dag.write_bytes(b"# edited\n" + self._dag.read_bytes())

    def edit_a_query(self) -> None:
        path = next(path for path in sorted(self.tree.rglob("*.sql")) if b"{" not in path.read_bytes())
        path.write_bytes(b"-- edited\n" + path.read_bytes())

    def add_a_dag(self) -> None:
        self._added.append(self._dag.with_stem(f"added_{len(self._added)}"))
        shutil.copy(self._dag, self._added[-1])

    def remove_a_dag(self) -> None:
        self._added.pop().unlink()

    def seconds(self, *commands: Command, before: Callable[[], None] = lambda: None, runs: int = 0) -> float:
        timings = []
        for _ in range(runs or self._runs):
            before()
            start = time.perf_counter()
            for command in commands:
                self._run(command)
            timings.append(time.perf_counter() - start)
        return min(timings)

    def _run(self, command: Command) -> None:
        quiet = subprocess.DEVNULL
        result = subprocess.run(command, cwd=self.tree, stdout=quiet, stderr=subprocess.PIPE)
        if b"Traceback" in result.stderr or b"Usage:" in result.stderr:
            sys.exit(f"{' '.join(command)} failed:\n{result.stderr.decode()}")


def peak_megabytes(command: Command, folder: Path) -> tuple[float, int]:
    """The seconds that a command takes, and the most memory that it and its workers hold at once (PSS)."""
    start, peak = time.perf_counter(), 0
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet, start_new_session=True) as process:
        while process.poll() is None:
            sizes = subprocess.run(["ps", "-o", "pss=", "-g", str(process.pid)], capture_output=True).stdout
            peak = max(peak, sum(map(int, sizes.split())))
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(1)
    return time.perf_counter() - start, peak >> 10


def tenfold(source: Path, scratch: Path, ways: list[str]) -> None:
    """`check` on ten copies: together as one project, or apart, with each folder as a repository."""
    copies = [shutil.copytree(source, scratch / "ten" / "0", symlinks=True)]
    for number in range(1, 10):
        copies.append(shutil.copytree(copies[0], scratch / "ten" / str(number), True, copy_function=os.link))
    print("\n| Projects | Once | Ten times | Ratio | Memory, once | Ten times |\n|---|---|---|---|---|---|")
    for way in sorted(set(ways), reverse=True):
        for repository in (each for copy in copies for each in copy.iterdir() if each.is_dir()):
            if way == "apart":
                (repository / ".git").mkdir(exist_ok=True)
        runs = (peak_megabytes([*CHECK, "--no-cache"], at) for at in (copies[0], scratch / "ten"))
        (once, low), (ten, high) = runs
        name = "one" if way == "together" else "one for each repository"
        print(
            f"| {name} | {once:.1f} s | {ten:.1f} s | {ten / once:.1f} | {low} MB | {high} MB |", flush=True
        )


def row(name: str, seconds: float, baseline_name: str, baseline: float) -> None:
    print(
        f"| {name} | {seconds:.2f} s | {baseline_name}, {baseline:.2f} s | {seconds / baseline:.1f} |",
        flush=True,
    )


def large(bench: Bench) -> None:
    recipe = ("ruff's recipe", bench.seconds(*RUFF_RECIPE, before=bench.restore))
    bench.restore()
    ruff = ("ruff's check", bench.seconds(RUFF_CHECK))
    row("`check`, no cache", bench.seconds([*CHECK, "--no-cache"], runs=1), *ruff)
    row("`check`, filling the cache", bench.seconds(CHECK, runs=1), *ruff)
    row("`check`, warm", bench.seconds(CHECK), *ruff)
    row("`check --format html`, first", bench.seconds([*CHECK, "--format", "html"], runs=1), *ruff)
    for name in FORMATS:
        row(f"`check --format {name}`, warm", bench.seconds([*CHECK, "--format", name]), *ruff)
    row("`check`, a query edited", bench.seconds(CHECK, before=bench.edit_a_query), *ruff)
    row("`check`, a DAG edited", bench.seconds(CHECK, before=bench.edit_a_dag), *ruff)
    row("`check`, a DAG added", bench.seconds(CHECK, before=bench.add_a_dag), *ruff)
    bench.edit_a_dag()  # or else an earlier run would have seen each tree that is left
    bench.seconds(CHECK, runs=1)
    row("`check`, a DAG removed", bench.seconds(CHECK, before=bench.remove_a_dag), *ruff)
    for command in ("diff", "fix"):
        row(f"`{command}`, no cache", bench.seconds([*OURS, command, ".", "--no-cache"], runs=1), *recipe)


def middling(tree: Path, scratch: Path, runs: int) -> None:
    """The repository with the median number of Python files."""
    sizes = sorted((sum(1 for _ in each.rglob("*.py")), each) for each in tree.iterdir() if each.is_dir())
    size, repository = sizes[len(sizes) // 2]
    bench = Bench(repository, scratch, runs)
    ruff = ("ruff's check", bench.seconds(RUFF_CHECK))
    row(f"`check`, {size} files, filling the cache", bench.seconds(CHECK, runs=1), *ruff)
    row(f"`check`, {size} files, warm", bench.seconds(CHECK), *ruff)
    row(f"`check`, {size} files, a DAG edited", bench.seconds(CHECK, before=bench.edit_a_dag), *ruff)


def small(bench: Bench) -> None:
    bench.seconds([*OURS, "diff", ".", "--no-cache"], [*CHECK, "--format", "html"], runs=1)  # writes bytecode
    start_up = ("`import click`", bench.seconds(IMPORT_CLICK))
    row("`--help`", bench.seconds([*OURS, "--help"]), *start_up)
    row("`check`, one file, no cache", bench.seconds([*CHECK, "--no-cache"]), *start_up)
    row("`check`, one file, warm", bench.seconds(CHECK), *start_up)


def outsized_files() -> dict[str, str]:
    head = (
        "from airflow import DAG\nfrom airflow.operators.dummy import DummyOperator\n"
        "dag = DAG('big', schedule_interval='@daily')\n"
    )
    tasks = [f"t{i} = DummyOperator(task_id='t{i}', dag=dag)\n" for i in range(2000)]
    functions = (f"def f{i}(**context):\n    return context['execution_date']\n\n\n" for i in range(5000))
    return {
        "20,000 lines": head + "".join(functions),
        "2,000 tasks": head + "".join(tasks),
        "a chain of 1,000 `>>`": head + "".join(tasks[:1001]) + " >> ".join(f"t{i}" for i in range(1001)),
    }


def outsized(scratch: Path, runs: int) -> None:
    source = scratch / "outsized"
    source.mkdir()
    for name, text in outsized_files().items():
        (source / "dag.py").write_text(text)
        bench = Bench(source, scratch, runs)
        recipe = ("ruff's recipe", bench.seconds(*RUFF_RECIPE, before=bench.restore))
        for command in ("fix", "diff"):
            seconds = bench.seconds([*OURS, command, ".", "--no-cache"], before=bench.restore)
            row(f"`{command}`, {name}", seconds, *recipe)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--runs", type=int, default=2)
    parser.add_argument(
        "--tenfold", action="append", choices=["together", "apart"], help="also time ten copies of the tree"
    )
    arguments = parser.parse_args()
    print("| Command | Time | Beside | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        scratch, runs = Path(folder), arguments.runs
        # A checkout may have no bytecode, and may be told to write none. pip compiles what it installs.
        os.environ.update(PYTHONPYCACHEPREFIX=str(scratch / "bytecode"), PYTHONDONTWRITEBYTECODE="")
        os.environ["AIRFLOW_CODEMODS_CACHE"] = str(scratch / "cache")
        small(Bench(SMALL_PROJECT, scratch, runs * 4))
        outsized(scratch, runs)
        middling(arguments.tree, scratch, runs * 2)
        large(Bench(arguments.tree, scratch, runs))
        if arguments.tenfold:
            tenfold(arguments.tree, scratch, arguments.tenfold)


if __name__ == "__main__":
    main()
