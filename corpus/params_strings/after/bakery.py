"""Jinja in strings that Python assembles, and in template files on a search path."""

import os
from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, Param

FLOUR = "spelt"
KEY = "oven"
GUARDED = f'{{{{ params["b"] if params["b"] is not none else "{FLOUR}" }}}}'

with DAG(
    "bakery",
    start_date=datetime(2024, 1, 1),
    schedule=None,
    template_searchpath=os.path.join(os.path.dirname(__file__), "scripts"),
    params={
        "b": Param(None),
        "a": Param(2),
        "c": Param(None),
        "d": Param(None),
        "e": Param(None),
        "oven": Param(1),
        "rows": Param(None),
        "loaf": Param("white"),
        "crumb": Param("coarse"),
    },
):
    BashOperator(
        task_id="assembled",
        bash_command=" ".join(
            [
                "echo {{ params[\"a\"] + 1 }}",
                GUARDED,
                "{{ (params['c'] if params['c'] is not none else '%s') | upper }}" % FLOUR,
                "{{{{ params['d'] if params['d'] is not none else '{}' }}}}".format(FLOUR),
                "{{ params['e'] if params['e'] is not none else '" + FLOUR + "' }}",
                f"{{{{ params['{KEY}'] }}}}",
                "{% for row in (params['rows'] if params['rows'] is not none else range(2)) %}" '{{ row }}{% endfor %}',
            ]
        ),
    )
    BashOperator(task_id="file", bash_command="bake.sh")
