"""Seeded Airflow 2 DAG files, made from the forms that the rules handle, in varied layouts.

`python tests/generated_dags.py FOLDER COUNT` writes a batch for `airflow-codemods verify`.
"""

import random
import sys
from itertools import count
from pathlib import Path

SCHEDULES = ['"@daily"', '"15 4 * * 1-5"', "timedelta(hours=6)", "None", '"@once"', "NIGHTLY"]
START_DATES = [
    "datetime(2024, 1, 1)",
    'pendulum.datetime(2024, 1, 1, tz="Europe/Oslo")',
    "pendulum.datetime(2024, 1, 1)",
]
IMPORTS = {
    "DAG": [
        "from airflow import DAG",
        "from airflow.models import DAG",
        "from airflow.models.dag import DAG",
    ],
    "Bash": [
        "from airflow.operators.bash import BashOperator",
        "from airflow.operators.bash_operator import BashOperator",
    ],
    "Python": [
        "from airflow.operators.python import BranchPythonOperator, PythonOperator",
        "from airflow.operators.python_operator import PythonOperator, BranchPythonOperator",
        "from airflow.operators.python import (\n  BranchPythonOperator,  {comment}\n  PythonOperator,\n)",
    ],
    "Dummy": [
        "from airflow.operators.dummy import DummyOperator",
        "from airflow.operators.empty import EmptyOperator as DummyOperator",
    ],
    "Rule": ["from airflow.utils.trigger_rule import TriggerRule"],
    "Decorators": ["from airflow.decorators import dag, task", "from airflow.decorators import task, dag"],
}
READS = [
    'context["dag_run"].conf.get("size", 3)',
    '(context["dag_run"].conf or {}).get("colour")',
    'context["dag_run"].conf.get("day", context["run_id"][:0])',
    'str(context["execution_date"])',
    'context.get("yesterday_ds")',
]
TEMPLATES = [
    "{{ dag_run.conf.get('size', 3) }}",
    "{{ dag_run.conf['shape'] | default('round') }}",
    "{{ execution_date.year }} é {{ tomorrow_ds_nodash }}",
    "plain",
]


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.name = f"generated_{seed}"
        self.unit = self.random.choice(["    ", "  ", "\t"])
        self.comments = count()

    def comment(self):
        return f"# note {next(self.comments)}"

    def maybe(self, chance, *items):
        return list(items) if self.random.random() < chance else []

    def bracketed(self, head, items, closing=")"):
        """A call or display in one of the layouts that people use. Lines are relative to its own."""
        layout, unit = (
            self.random.choice(["flat", "spread", "hugging", "aligned", "leading commas"]),
            self.unit,
        )
        if layout == "flat" or not items:
            return head + ", ".join(items) + closing
        items = [item.replace("\n", f"\n{unit}") for item in items]
        if layout == "hugging":
            return f"{head}\n{unit}{', '.join(items)}\n{closing}"
        if layout == "leading commas":
            return f"{head}\n{unit}" + f"\n{unit}, ".join(items) + f"\n{closing}"
        lines = [f"{item}," + "".join(self.maybe(0.2, f"  {self.comment()}")) for item in items]
        if layout == "aligned":
            return head + f"\n{unit}{unit}".join([*lines[:-1], items[-1]]) + closing
        lines = [each for line in lines for each in (*self.maybe(0.1, self.comment()), line)]
        return head + "".join(f"\n{unit}{line}" for line in lines) + f"\n{closing}"

    def operator(self, kind, task_id, *arguments):
        arguments = [f'task_id="{task_id}"', *arguments, *self.maybe(0.2, "task_concurrency=2"), *self.in_dag]
        self.random.shuffle(arguments)
        return self.bracketed(f"{kind}(", arguments)

    def tasks(self):
        choose, context = self.random.choice, self.maybe(0.5, "provide_context=True")
        keywords = self.bracketed("op_kwargs={", ['"side": "left"', '"unused": 1'], "}")
        rule = choose(['trigger_rule="all_done"', "trigger_rule=TriggerRule.ALL_DONE"])
        create = self.operator("BashOperator", "create_sandbox", 'bash_command="echo up"')
        delete = self.operator("BashOperator", "delete_sandbox", 'bash_command="echo down"', rule)
        return [
            "work = " + self.operator("PythonOperator", "work", "python_callable=read", *context),
            "echo = " + self.operator("BashOperator", "echo", f'bash_command="echo {choose(TEMPLATES)}"'),
            "pick = "
            + self.operator("BranchPythonOperator", "pick", "python_callable=choose", keywords, *context),
            self.bracketed(
                "pick >> [", [self.operator("DummyOperator", side) for side in ("left", "right")], "]"
            ),
            *choose(
                [
                    [f"create = {create}", f"delete = {delete}", "create >> [work, echo] >> delete"],
                    [f"{create} >> work >> echo >> {delete}"],
                    [f"delete = {delete}", f"create = {create}", "create >> work", "delete << echo << work"],
                    ["work.set_downstream(echo)"],
                ]
            ),
        ]

    def source(self):
        choose, unit = self.random.choice, self.unit
        imports = [choose(forms).format(comment=self.comment()) for forms in IMPORTS.values()]
        self.random.shuffle(imports)
        imports = [each + "".join(self.maybe(0.15, f"  {self.comment()}")) for each in imports]
        imports = [line for each in imports for line in (*self.maybe(0.1, self.comment()), each)]
        arguments = [
            f"start_date={choose(START_DATES)}",
            *self.maybe(0.85, f"{choose(['schedule', 'schedule_interval'])}={choose(SCHEDULES)}"),
            *self.maybe(0.5, "catchup=False"),
            *self.maybe(0.3, 'default_view="graph"'),
            *self.maybe(0.3, self.bracketed("params={", ['"other": 1'], "}")),
        ]
        self.random.shuffle(arguments)
        arguments.insert(0, f'"{self.name}"')
        style = choose(["with", "variable", "decorator"])
        self.in_dag = ["dag=flow"] if style == "variable" else []
        body = "\n".join(self.tasks())
        indented = unit + body.replace("\n", f"\n{unit}")
        declaration = {
            "with": f"{self.bracketed('with DAG(', arguments)}:\n{indented}",
            "variable": f"{self.bracketed('flow = DAG(', arguments)}\n{body}",
            "decorator": f"{self.bracketed('@dag(', arguments)}\ndef build():\n{indented}\n\n\nbuild()",
        }[style]
        functions = (
            f"def read(**context):\n{unit}return [{', '.join(self.random.sample(READS, 2))}]\n\n\n"
            f"def choose(side, **others):\n{unit}return side"
        )
        head = ["from datetime import datetime, timedelta", "", "import pendulum", *imports]
        text = "\n".join([*head, "", 'NIGHTLY = "0 2 * * *"', "", "", functions, "", "", declaration, ""])
        if self.random.random() < 0.3:
            text = text.translate(str.maketrans("'\"", "\"'"))
        return text.replace("\n", choose(["\n", "\n", "\r\n"])).encode()


def generated(seeds):
    return {f"generated_{seed}.py": Writer(seed).source() for seed in seeds}


if __name__ == "__main__":
    for name, content in generated(range(int(sys.argv[2]))).items():
        Path(sys.argv[1], name).write_bytes(content)
