"""Each airflow DAG has its own keys, and the factory that they share takes no params."""

from airflow.operators.bash import BashOperator

import house_style
from house_style import make_dag

with make_dag("bread") as bread:
    BashOperator(task_id="bake", bash_command="echo {{ dag_run.conf.get('loaves', 12) }}")

with house_style.make_dag("cakes", "pastry") as cakes:
    BashOperator(task_id="bake", bash_command="echo {{ dag_run.conf.get('tiers', 2) }}")

with make_dag("cleaning") as cleaning:
    BashOperator(task_id="sweep", bash_command="echo swept")
