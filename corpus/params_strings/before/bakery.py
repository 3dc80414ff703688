"""Jinja in strings that Python assembles, and in template files on a search path."""

import os
from datetime import datetime

from airflow import DAG
from airflow.operators.bash import BashOperator

FLOUR = "spelt"
KEY = "oven"
GUARDED = f'{{{{ dag_run.conf.get("b") if dag_run.conf is not none and dag_run.conf.get("b") is not none else "{FLOUR}" }}}}'

with DAG(
    "bakery",
    start_date=datetime(2024, 1, 1),
    schedule=None,
    template_searchpath=os.path.join(os.path.dirname(__file__), "scripts"),
):
    BashOperator(
        task_id="assembled",
        bash_command=" ".join(
            [
                "echo {{ dag_run.conf.get(\"a\", 2) + 1 }}",
                GUARDED,
                "{{ dag_run.conf.get('c', '%s') | upper }}" % FLOUR,
                "{{{{ dag_run.conf.get('d', '{}') }}}}".format(FLOUR),
                "{{ dag_run.conf.get('e', '" + FLOUR + "') }}",
                f"{{{{ dag_run.conf['{KEY}'] | default(1) }}}}",
                "{% for row in dag_run.conf.get('rows', range(2)) %}" '{{ row }}{% endfor %}',
            ]
        ),
    )
    BashOperator(task_id="file", bash_command="bake.sh")
