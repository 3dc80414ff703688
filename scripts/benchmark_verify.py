"""Time `airflow-codemods verify` on Airflow's example DAGs, with its environments already cached.

python scripts/benchmark_verify.py [--repeat N] [VERSION...]
"""

import json
import os
import platform
import statistics
import tempfile
import time
from pathlib import Path

import click
from compare_examples import CODEMODS, DEFAULT_VERSIONS, download_examples, run_tool


def timed_verify(project: Path) -> tuple[float, dict[str, int]]:
    start = time.perf_counter()
    report = run_tool(project, *CODEMODS, "verify", "--format=json")
    return time.perf_counter() - start, json.loads(report)["counts"]


@click.command(help=__doc__)
@click.argument("versions", nargs=-1)
@click.option("--repeat", type=click.IntRange(1), default=3, show_default=True)
def main(versions: tuple[str, ...], repeat: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch)
        download_examples(versions or DEFAULT_VERSIONS, project)
        _, counts = timed_verify(project)  # Fills the caches.
        seconds = [timed_verify(project)[0] for _ in range(repeat)]
    click.echo(", ".join(f"{count} {verdict}" for verdict, count in counts.items()))
    click.echo(
        f"median {statistics.median(seconds):.1f} s, from {min(seconds):.1f} to {max(seconds):.1f} s"
        f" in {repeat} runs on {os.cpu_count()} {platform.machine()} cores,"
        f" Python {platform.python_version()}"
    )


if __name__ == "__main__":
    main()
