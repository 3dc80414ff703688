"""Notice where the project makes each task, and which attributes it assigns to one."""

from __future__ import annotations

import importlib
import sys
import traceback
from typing import Any

from . import compat, project


class Origins:
    def __init__(self) -> None:
        self._places: dict[tuple[str, str], str] = {}
        self._assigned: dict[int, tuple[Any, list[str]]] = {}  # It holds the task, to keep its id unique.
        module = importlib.import_module("airflow.sdk" if compat.AIRFLOW_3 else "airflow.models")
        add_task, assign = module.DAG.add_task, module.BaseOperator.__setattr__

        def adding(dag: Any, task: Any) -> None:
            add_task(dag, task)
            for frame, line in traceback.walk_stack(sys._getframe(1)):
                if project.runs_in(frame) and frame.f_code.co_name != "__init__":
                    self._places.setdefault((dag.dag_id, task.task_id), f"{frame.f_code.co_filename}:{line}")
                    break

        def assigning(task: Any, name: str, value: Any) -> None:
            assign(task, name, value)
            if project.runs_in(sys._getframe(1)):
                self._assigned.setdefault(id(task), (task, []))[1].append(name)

        module.DAG.add_task, module.BaseOperator.__setattr__ = adding, assigning

    def place(self, task: Any) -> str:
        return self._places.get((task.dag_id, task.task_id), "").replace(project.root, "")

    def assigned(self, task: Any) -> dict[str, Any]:
        _, names = self._assigned.get(id(task), (task, []))
        return {name: vars(task)[name] for name in names if name in vars(task)}
