"""Each airflow DAG has its own keys, and the factory that they share takes no params."""

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import Param

import house_style
from house_style import make_dag

with make_dag("bread", params={"loaves": Param(12)}) as bread:
    BashOperator(task_id="bake", bash_command="echo {{ params['loaves'] }}")

with house_style.make_dag("cakes", "pastry", params={"tiers": Param(2)}) as cakes:
    BashOperator(task_id="bake", bash_command="echo {{ params['tiers'] }}")

with make_dag("cleaning") as cleaning:
    BashOperator(task_id="sweep", bash_command="echo swept")
