"""The DAGs that a SubDagOperator runs."""

from codemods.core.grouping import grouped
from codemods.model.graph import DagNode, TaskNode
from codemods.model.project import Project

OPERATOR = "airflow.operators.subdag.SubDagOperator"


def operators_of_subdags(project: Project) -> dict[DagNode, TaskNode]:
    """Ask through `project.shared`."""
    nesting = grouped((task for task in project.tasks if task.fact.nesting), lambda task: id(task.trace))
    return {
        dag: task
        for dag in project.dags
        for task in nesting.get(id(dag.trace), ())
        if task.fact.nesting and task.trace.dags[task.fact.nesting.dag] is dag.fact
    }


def subdags(project: Project) -> set[DagNode]:
    """With those that their factories make when they are traced without a caller. Ask as above."""
    seen = project.shared(operators_of_subdags).keys()
    sites = {dag.fact.site for dag in seen}
    return {*seen, *(dag for dag in project.dags if dag.trace.orphan_of and dag.fact.site in sites)}
