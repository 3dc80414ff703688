"""Count how many seeded one-line changes to migrated DAGs `verify` catches, without `--run`.

The DAGs are Airflow's examples and the corpus cases that need no provider or option. Only those that
`verify` passes are changed. A change counts if it alters the DAG as Airflow serialises it, or lies in a
function that is left for later. One that stops the file from loading is too easy, and does not count.
"""

import ast
import random
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import cache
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
DAGS = Path("2.11.2", "dags")
EFFECT = Path(__file__).with_name("effect_of_file.py")
PASSING = {"same", "changed on purpose"}


def gather_dags(folder: Path) -> None:
    download_examples(("2.11.2",), folder)
    for case in sorted(CORPUS.iterdir()):
        keys = msgspec.toml.decode(file.read_bytes()) if (file := case / "case.toml").exists() else {}
        files = list((case / "before").glob("*"))
        if len(files) == 1 and files[0].suffix == ".py" and keys.keys().isdisjoint({"options", "env"}):
            shutil.copy(files[0], folder / DAGS / f"{case.name}.py")


def _fault(result: Result) -> str | None:
    faults = (describe(each) for each in result.differences if not each.rule)
    return next(faults, str(result.unchecked) if result.unchecked else None)


def _is_in_code_for_later(file: Path, line: int, lines_run: list[int]) -> bool:
    """In the body of a function that importing the file does not call."""
    functions = (node for node in ast.walk(ast.parse(file.read_bytes())) if isinstance(node, ast.FunctionDef))
    bodies = (range(node.body[0].lineno, (node.end_lineno or 0) + 1) for node in functions)
    return any(line in body and set(body).isdisjoint(lines_run) for body in bodies)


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
        everything = ((path, each) for path in files for each in mutations((new / path).read_text()))
        # Airflow serialises catchup also where there is no schedule for it to act on.
        candidates = [each for each in everything if each[0] in scheduled or "catchup" not in each[1].before]
        (airflow3.home / "config" / EFFECT.name).symlink_to(EFFECT.resolve())

        @cache
        def effect(root: Path, path: Path) -> tuple[str, list[int]]:
            place = {"location": Tree(root).location(DAGS), "file": str(root / path)}
            return airflow3.ask(f"{EFFECT.stem}:effect", tuple[str, list[int]], 60, **place)

        verdicts = Counter[str]()
        for number, (path, mutation) in enumerate(in_turn(candidates, seed)):
            changed = shutil.copytree(new, new.with_name(f"changed-{number}"))
            (changed / path).write_text(mutation.applied_to((new / path).read_text()))
            after = Side(airflow3, Tree(changed, (path,))).load()
            loads = path in after.files and not after.files[path].error
            serialised, lines_run = effect(new, path)
            in_task = _is_in_code_for_later(new / path, mutation.line, lines_run)
            if loads and (in_task or effect(changed, path)[0] != serialised):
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
