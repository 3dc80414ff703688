"""Airflow's classes, and the attributes of theirs that readers and rules both name."""

import re

# The attributes that show a DAG's tasks, a task's neighbours, and its class.
TASK_LISTS = frozenset({"tasks", "task_ids", "task_dict", "task_count", "children", "topological_sort"})
NEIGHBOURS = frozenset(
    {
        *("upstream_list", "upstream_task_ids", "downstream_list", "downstream_task_ids"),
        *("get_direct_relatives", "get_direct_relative_ids", "get_flat_relatives", "get_flat_relative_ids"),
    }
)
TASK_TYPES = frozenset({"task_type", "operator_name"})

DAG, GROUP = "airflow.sdk.DAG", "airflow.sdk.TaskGroup"
DAG_POSITIONS = ("dag_id", "description", "schedule")

RUN_NAME = re.compile(r"(\w*_)?(dag_?run|dr|run)")
CONNECTION_METHODS = ("get_password", "get_extra", "set_password", "set_extra", "log_info", "debug_info")

PYTHON = "airflow.providers.standard.operators.python."
