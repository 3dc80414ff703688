"""The tasks that may skip themselves."""

from codemods.airflow.moves import canonical
from codemods.core.spans import Symbol
from codemods.model.graph import TaskNode
from codemods.model.project import Project


def self_skipping(project: Project) -> set[TaskNode]:
    """Ask through `project.shared`."""
    raisers = project.references(canonical("airflow.exceptions.AirflowSkipException"))
    users = (project.usage.of_code(Symbol(file.path, use.scope)) for file, use, _ in raisers)
    soft = (task for task in project.tasks if task.value("soft_fail") is True)
    return {*soft, *(task for each in users for task in each.tasks)}
