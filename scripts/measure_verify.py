"""Count how many seeded one-line changes to migrated DAGs `verify` catches, without `--run`.

The DAGs are Airflow's examples and the corpus cases that need no provider or option. Only those that
`verify` passes are changed. A change that stops the file from loading is too easy, and is not counted.
"""

import random
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import click
import msgspec
from compare_examples import download_examples
from mutations import Mutation, mutations

from codemods.airflow import TARGETS
from codemods.core.grouping import grouped
from codemods.core.settings import Settings
from codemods.verify.airflow_process import AirflowProcess
from codemods.verify.environments import airflow_python
from codemods.verify.judge import Judge, Result, side_by_side
from codemods.verify.layout import Tree
from codemods.verify.migration import migrate
from codemods.verify.sides import Side
from codemods.verify.wording import describe

CORPUS = Path(__file__).parent.parent / "corpus"
CATCHUP = re.compile(r"catchup=\w+")  # It does nothing in a DAG with no schedule.
PASSING = {"same", "changed on purpose"}


def gather_dags(folder: Path) -> None:
    download_examples(("2.11.2",), folder)
    for case in sorted(CORPUS.iterdir()):
        keys = msgspec.toml.decode(file.read_bytes()) if (file := case / "case.toml").exists() else {}
        files = list((case / "before").glob("*"))
        if len(files) == 1 and files[0].suffix == ".py" and keys.keys().isdisjoint({"options", "env"}):
            shutil.copy(files[0], folder / "2.11.2" / "dags" / f"{case.name}.py")


def _fault(result: Result) -> str | None:
    faults = (describe(each) for each in result.differences if not each.rule)
    return next(faults, str(result.unchecked) if result.unchecked else None)


def in_turn(candidates: list[tuple[Path, Mutation]], seed: int) -> Iterator[tuple[Path, Mutation]]:
    """At random, with each kind of change taking its turn."""
    random.Random(seed).shuffle(candidates)
    kinds = list(grouped(candidates, lambda each: each[1].kind).values())
    while kinds := [each for each in kinds if each]:
        yield from (each.pop() for each in kinds)


@click.command(help=__doc__)
@click.option("--count", default=250, show_default=True)
@click.option("--seed", default=1, show_default=True)
def main(count: int, seed: int) -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(AirflowProcess(airflow_python(TARGETS[0], ["virtualenv"]))) as airflow2,
        closing(AirflowProcess(airflow_python(TARGETS[-1], ["virtualenv"]))) as airflow3,
    ):
        old, new = (Path(scratch).resolve() / name for name in ("old", "new"))
        gather_dags(old)
        migration = migrate(
            shutil.copytree(old, new), Settings(), {"catchup_by_default": True, "assume_airflow2": True}
        )
        sides = side_by_side(Side(airflow2, Tree(old)).load, Side(airflow3, Tree(new)).load)
        by_file = grouped(Judge(*sides, migration).results(), lambda result: result.path)
        files = [path for path, results in by_file.items() if {each.verdict for each in results} <= PASSING]
        for path in by_file.keys() - set(files):
            click.echo(f"left alone: {path}: {next(filter(None, map(_fault, by_file[path])))}")
        click.echo(f"{len(files)} of {len(by_file)} files pass as they are")
        scheduled = {key.path for key, dag in sides[1].dags.items() if dag.schedule.catchup is not None}
        candidates = [
            (path, each)
            for path in files
            for each in mutations((new / path).read_text())
            if path in scheduled or CATCHUP.findall(each.before) == CATCHUP.findall(each.after)
        ]

        verdicts = Counter[str]()
        for number, (path, mutation) in enumerate(in_turn(candidates, seed)):
            changed = shutil.copytree(new, new.with_name(f"changed-{number}"))
            (changed / path).write_text(mutation.applied_to((new / path).read_text()))
            after = Side(airflow3, Tree(changed, (path,))).load()
            if path in after.files and not after.files[path].error:
                before = Side(airflow2, Tree(old, (path,))).load()
                found = {each.verdict for each in Judge(before, after, migration).results()}
                verdict = min(found - PASSING, default="missed")
                verdicts[verdict] += 1
                if verdict != "different":
                    change = f"{mutation.before.strip()} -> {mutation.after.strip()}"
                    click.echo(f"{verdict}: {path}:{mutation.line}: {change}")
            shutil.rmtree(changed)
            if verdicts.total() == count:
                break
    click.echo(
        f"{verdicts.total()} changes: " + ", ".join(f"{n} {name}" for name, n in verdicts.most_common())
    )


if __name__ == "__main__":
    main()
