"""Apply the mask to each part of a result, by what the code had read when it made that part."""

import re
from collections.abc import Sequence
from pathlib import Path
from pydoc_data import topics

from msgspec.structs import replace

from codemods.airflow import table
from codemods.verify.differences import Difference
from codemods.verify.import_errors import Obstacle
from codemods.verify.judge import Result
from codemods.verify.layout import walk
from codemods.verify.masking import CONF, Mask
from codemods.verify.sides import Side

CODE_SUFFIXES = (".py", ".sql", ".hql", ".sh", ".bash", ".j2", ".jinja", ".jinja2")


def public_words(roots: Sequence[Path]) -> set[str]:
    """Those of the project's code and file names, of Airflow's names, of our messages and of Python's."""
    texts = [*topics.topics.values(), (table.FOLDER / "names.tsv").read_text(encoding="utf-8")]
    for root in (*roots, Path(__file__).parent):
        for parent, folders, files in walk(root):
            texts += [*folders, *files]
            code = (parent / name for name in files if name.endswith(CODE_SUFFIXES))
            texts += (file.read_text(encoding="utf-8", errors="replace") for file in code if file.is_file())
    words = {word for text in texts for word in re.findall(r"\w+", text.lower())}
    return words | {part for word in words for part in word.split("_")}


def masked(result: Result, sides: Sequence[Side], mask: Mask) -> Result:
    files = [side.files[result.path] for side in sides if result.path in side.files]
    on_import = [name for file in files for name in file.supplied]
    # One template's macro may keep what it read for the next, in any DAG of the file.
    tasks = [(name, task) for file in files for dag in file.dags.values() for name, task in dag.tasks.items()]
    in_templates = [
        *on_import,
        *(name for _, task in tasks for names in task.supplied.values() for name in names),
        CONF,
    ]

    def of_difference(each: Difference) -> Difference:
        sources = on_import
        if each.aspect == "rendered":
            own = (task.supplied.get(each.field, ()) for name, task in tasks if name == each.task)
            sources = [*(name for names in own for name in names), *in_templates]
        sources = sources if each.conf is None else [*sources, *mask.sources]  # A task may read anything.
        # Whether a file loads, or a DAG or an edge exists, is said in our own words.
        before, after = (
            value if each.aspect in ("edge", "dag") or value == "loads" else mask.value(value, sources)
            for value in (each.before, each.after)
        )
        field = mask.value(each.field, sources if each.aspect == "value" else on_import)
        within = mask.value((each.name or "").removeprefix(each.field), sources)
        conf = each.conf and {name: f"<conf {name}>" for name in each.conf}
        task = mask.value(each.task, on_import)
        return replace(each, before=before, after=after, task=task, name=field + within or None, conf=conf)

    anywhere = mask.sources if result.was_run else in_templates if result.dag_id else on_import
    obstacle = result.unchecked
    return replace(
        result,
        dag_id=mask.value(result.dag_id, on_import),
        differences=list(map(of_difference, result.differences)),
        unchecked=obstacle
        and Obstacle(
            mask.value(obstacle.cause, anywhere), mask.value(obstacle.remedy, on_import), obstacle.place
        ),
        notes=mask.value(result.notes, in_templates),
        stand_ins=mask.value(result.stand_ins, on_import),
    )
