"""Any partial runs, followed by one full `fix`, end as one full `fix` does.

`PYTHONPATH=tests python tests/engine/test_partial_runs.py FIRST LAST` tries more seeds.
"""

import ast
import contextlib
import os
import random
import re
import sys
import tempfile
from pathlib import Path
from unittest import mock

import pytest
from generated_dags import generated
from harness import findings, invoke, read_files, write_files

RULES = [
    "imports",
    "schedule",
    "arguments",
    "context",
    "params",
    "branch",
    "teardown",
    "xcom",
    "airflowignore",
]
CALLER = """\
from airflow.operators.python import PythonOperator
from lib.common import make_dag
from lib.steps import {step}

with make_dag("{name}", schedule={schedule}) as dag:
    PythonOperator(task_id="load", python_callable={step})
"""
SHARED = {
    "dags/lib/common.py": """\
from datetime import datetime
from airflow import DAG


def make_dag(dag_id, **kwargs):
    return DAG(dag_id, start_date=datetime(2024, 1, 1), **kwargs)
""",
    "dags/lib/steps.py": """\
from airflow.operators.python import get_current_context


def dated(execution_date):
    return execution_date, get_current_context()["ds"]


def sized(**context):
    return context["dag_run"].conf.get("size", 1), context["next_ds"]
""",
    "dags/sales/finance.py": CALLER.format(name="finance", schedule='"@daily"', step="sized"),
}
EXTRAS = {
    "requirements.txt": "apache-airflow==2.10.5\n",
    "dags/.airflowignore": "draft_.*\n",
    "dags/sales/stock.py": CALLER.format(name="stock", schedule='"0 6 * * *"', step="dated"),
    "dags/thin.py": """\
from lib.common import make_dag  # an Airflow DAG

dag = make_dag("thin", schedule="@hourly")
""",
    "dags/limited.py": """\
from datetime import datetime
from airflow import DAG

dag = DAG("limited", start_date=datetime(2024, 1, 1), schedule_interval=None, concurrency=3)
""",
    "dags/unresolved.py": """\
import os
from datetime import datetime
from airflow import DAG

dag = DAG("unresolved", start_date=datetime(2024, 1, 1), schedule=os.environ.get("CRON"), catchup=False)
""",
}


class Killed(BaseException):
    pass


@contextlib.contextmanager
def killed_after(files):
    """The process dies, with no chance to tidy up, once it has replaced so many files."""
    replace, left = os.replace, iter(range(files))

    def dying(source, target):
        if next(left, None) is None:
            raise Killed
        replace(source, target)

    with mock.patch("os.replace", dying), contextlib.suppress(Killed):
        yield


def run_partly(chance, folder, answers):
    names = sorted(read_files(folder))
    rules = ",".join(chance.sample(RULES, chance.randint(1, 4)))
    options = chance.choice([[], [], ["--select", rules], ["--ignore", rules]]) + chance.choice([[], answers])
    some = chance.sample([*names, "dags/lib", "dags/sales"], chance.randint(1, 3))
    read_only = chance.choice([[], chance.sample(names, chance.randint(1, len(names) - 1))])
    for name in read_only:
        (folder / name).chmod(0o444)
    with killed_after(chance.choice([99, chance.randint(1, 4)])):
        invoke(folder, "fix", *chance.choice([["."], some]), *options, "--no-cache", "--jobs", "1")
    for name in read_only:
        (folder / name).chmod(0o644)
    for staged in list(folder.rglob(".codemods-*")):
        staged.unlink()


def without_layout(name, content):
    """Where lines are broken, and the order of imports and keywords, depend on the steps that led there."""
    if not name.endswith(".py"):
        return content
    tree = ast.parse(content)
    imports = [each for each in tree.body if isinstance(each, ast.Import | ast.ImportFrom)]
    names = sorted((getattr(each, "module", ""), ast.dump(alias)) for each in imports for alias in each.names)
    for call in (each for each in ast.walk(tree) if isinstance(each, ast.Call)):
        call.keywords.sort(key=lambda keyword: keyword.arg or "")
    code = [ast.unparse(each) for each in tree.body if each not in imports]
    return names, code, sorted(re.findall(rb"#[^\r\n]*", content))


def endings(seed, scratch):
    """What is there and what is left to do, after partial runs and without."""
    chance = random.Random(seed)
    extras = {name: text for name, text in EXTRAS.items() if chance.random() < 0.5}
    extras |= {f"dags/{name}": text for name, text in generated([seed, seed + 1000]).items()}
    late = {name: text for name, text in extras.items() if name.endswith(".py") and chance.random() < 0.3}
    answers = chance.choice([[], ["--catchup-by-default"], ["--no-catchup-by-default"]])
    staged, direct = scratch / "staged", scratch / "direct"
    for folder, left_out in ((staged, late), (direct, ())):
        (folder / ".git").mkdir(parents=True)
        write_files(folder, {name: text for name, text in (SHARED | extras).items() if name not in left_out})
    for _ in range(chance.randint(1, 4)):
        run_partly(chance, staged, answers)
    write_files(staged, late)
    # A late file with no sign of its Airflow, among DAGs that show none either, is asked about.
    asked = (each for each in findings(staged, ".", "--no-cache") if "--assume-airflow2" in each["message"])
    if any(each["path"] in late for each in asked):
        answers = [*answers, "--assume-airflow2"]
    for folder in (staged, direct):
        assert invoke(folder, "fix", ".", *answers, "--no-cache", "--jobs", "1").exit_code != 2
        files = {name: without_layout(name, content) for name, content in read_files(folder).items()}
        yield (
            files,
            sorted(
                (each["path"], each["rule"], each["dags"]) for each in findings(folder, ".", "--no-cache")
            ),
        )


@pytest.mark.parametrize("seed", range(40))
def test_partial_runs_and_a_full_one_end_as_one_full_run(tmp_path, seed):
    staged, direct = endings(seed, tmp_path)
    assert staged == direct


if __name__ == "__main__":
    for seed in range(int(sys.argv[1]), int(sys.argv[2])):
        with tempfile.TemporaryDirectory() as scratch:
            staged, direct = endings(seed, Path(scratch))
        if staged != direct:
            print(seed, [name for name, ending in staged[0].items() if ending != direct[0][name]])
