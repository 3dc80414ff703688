"""Time each command beside ruff, as whole processes, on copies of a tree.

Usage: python scripts/benchmark.py TREE [--runs N] [--tenfold]
ruff must be installed beside this Python. The best of the runs counts.
"""

import argparse
import compileall
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

Command = list[str]

OURS = [sys.executable, "-m", "codemods"]
RUFF = [str(Path(sys.executable).with_name("ruff")), "check", "--isolated", "--no-cache", "--quiet"]
RUFF_CHECK = [*RUFF, "--preview", "--select", "AIR3", "."]
RUFF_RECIPE = [[*RUFF_CHECK, "--fix", "--unsafe-fixes"], [*RUFF, "--select", "F401", "--fix", "."]]
IMPORT_CLICK = [sys.executable, "-c", "import click"]
SMALL_PROJECT = Path(__file__).parent.parent / "corpus" / "teardown_classic_pair" / "before"
FORMATS = ("concise", "json", "github", "gitlab", "sarif", "markdown", "html")


class Bench:
    def __init__(self, source: Path, scratch: Path, runs: int) -> None:
        self._source, self._runs = source, runs
        self._tree, self._cache = scratch / "tree", scratch / "cache"
        self._environment = os.environ | {"AIRFLOW_CODEMODS_CACHE": str(self._cache)}
        self.restore()

    def restore(self) -> None:
        shutil.rmtree(self._tree, ignore_errors=True)
        shutil.copytree(self._source, self._tree, symlinks=True)

    def empty_cache(self) -> None:
        shutil.rmtree(self._cache, ignore_errors=True)

    def edit_one_file(self) -> None:
        dags = (path for path in sorted(self._tree.rglob("*.py")) if b"DAG(" in path.read_bytes())
        path = next(dags)
        path.write_bytes(b"# edited\n" + path.read_bytes())

    def seconds(self, *commands: Command, before: Callable[[], None] = lambda: None) -> float:
        timings = []
        for _ in range(self._runs):
            before()
            start = time.perf_counter()
            for command in commands:
                self._run(command)
            timings.append(time.perf_counter() - start)
        return min(timings)

    def _run(self, command: Command) -> None:
        quiet = subprocess.DEVNULL
        result = subprocess.run(
            command, cwd=self._tree, env=self._environment, stdout=quiet, stderr=subprocess.PIPE
        )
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
            time.sleep(0.2)
    return time.perf_counter() - start, peak >> 10


def tenfold(source: Path, scratch: Path) -> None:
    """`check` on ten copies, first as one project and then with each folder of a copy as a repository."""
    copies = [Path(shutil.copytree(source, scratch / "ten" / str(n), symlinks=True)) for n in range(10)]
    print("\n| Projects | Once | Ten times | Ratio | Memory, once | Ten times |\n|---|---|---|---|---|---|")
    for name in ("one", "one for each repository"):
        runs = (
            peak_megabytes([*OURS, "check", ".", "--no-cache"], at) for at in (copies[0], scratch / "ten")
        )
        (once, low), (ten, high) = runs
        print(
            f"| {name} | {once:.1f} s | {ten:.1f} s | {ten / once:.1f} | {low} MB | {high} MB |", flush=True
        )
        for repository in (each for copy in copies for each in copy.iterdir() if each.is_dir()):
            (repository / ".git").mkdir(exist_ok=True)


def row(name: str, seconds: float, baseline_name: str, baseline: float) -> None:
    print(
        f"| {name} | {seconds:.2f} s | {baseline_name}, {baseline:.2f} s | {seconds / baseline:.1f} |",
        flush=True,
    )


def large(bench: Bench) -> None:
    recipe = ("ruff's recipe", bench.seconds(*RUFF_RECIPE, before=bench.restore))
    row("`fix`, no cache", bench.seconds([*OURS, "fix", ".", "--no-cache"], before=bench.restore), *recipe)
    bench.restore()
    row("`diff`, no cache", bench.seconds([*OURS, "diff", ".", "--no-cache"]), *recipe)
    check, ruff = [*OURS, "check", "."], ("ruff's check", bench.seconds(RUFF_CHECK))
    row("`check`, no cache", bench.seconds([*check, "--no-cache"]), *ruff)
    row("`check`, filling the cache", bench.seconds(check, before=bench.empty_cache), *ruff)
    row("`check`, warm", bench.seconds(check), *ruff)
    for name in FORMATS:
        row(f"`check --format {name}`, warm", bench.seconds([*check, "--format", name]), *ruff)
    row("`check`, one file changed", bench.seconds(check, before=bench.edit_one_file), *ruff)


def small(bench: Bench) -> None:
    start_up = ("`import click`", bench.seconds(IMPORT_CLICK))
    row("`check`, one file, no cache", bench.seconds([*OURS, "check", ".", "--no-cache"]), *start_up)
    row("`check`, one file, warm", bench.seconds([*OURS, "check", "."]), *start_up)
    row("`--help`", bench.seconds([*OURS, "--help"]), *start_up)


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
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--tenfold", action="store_true", help="also time ten copies of the tree, once")
    arguments = parser.parse_args()
    # As pip does on installing. A checkout may have no bytecode, and may be told to write none.
    compileall.compile_dir(Path(__file__).parent.parent / "codemods", quiet=1)
    print("| Command | Time | Beside | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        large(Bench(arguments.tree, Path(scratch), arguments.runs))
        small(Bench(SMALL_PROJECT, Path(scratch), arguments.runs * 4))
        outsized(Path(scratch), arguments.runs)
        if arguments.tenfold:
            tenfold(arguments.tree, Path(scratch))


if __name__ == "__main__":
    main()
