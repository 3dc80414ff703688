"""Load once more, with stand-ins, the files that fail on Airflow 2 for want of something."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from msgspec.structs import replace

from codemods.airflow.moves import lookup
from codemods.verify.airflow_process import StandIns
from codemods.verify.sides import Side


def with_new_paths(named: Mapping[str, str], target: str) -> StandIns:
    """A part of Airflow that is named by its old path is also stood in for at its new one."""
    moves = ((lookup(name, target), name, value) for name, value in named.items())
    return StandIns(
        {
            **named,
            **{move.new + name[len(move.old) :]: value for move, name, value in moves if move and move.new},
        }
    )


def stand_in_for_what_is_missing(before: Side, after: Side) -> None:
    """Airflow 3 gets just those that Airflow 2 needed, so that what only it lacks still shows."""
    own = sorted(before.tree.module_files())
    for_any = replace(before.stand_ins, for_any_missing=True, own_modules=own)

    def on_3(path: Path, chosen: list[str]) -> None:
        after.keep(path, after.read(path, replace(after.stand_ins, chosen=chosen)))

    with ThreadPoolExecutor(1) as pool:
        pending = []
        for path in [path for path, file in before.files.items() if file.error]:
            loaded = before.read(path, for_any)
            if loaded.stand_ins != before.files[path].stand_ins:
                before.keep(path, loaded)
                if (loaded.dags or not loaded.error) and path in after.files:
                    pending.append(pool.submit(on_3, path, loaded.stand_ins))
        for each in pending:
            each.result()
    if everything := sorted({name for file in before.files.values() for name in file.stand_ins}):
        for path in [path for path, file in after.files.items() if file.error and path not in before.files]:
            on_3(path, everything)
