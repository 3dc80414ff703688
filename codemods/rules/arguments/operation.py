"""Arguments and imports whose effect changed within Airflow 3, for the cut-over checklist."""

from codemods.core.spans import Symbol
from codemods.model.project import Project
from codemods.rules.shared import checklist

_FIRST_RUN = (
    "ignore_first_depends_on_past now defaults to False, so a task with depends_on_past that you add later "
    "waits for an earlier run that it never had."
)
_ACCESS = (
    "Listing DAGs now also needs the right to read their runs, task instances and HITL details. "
    "Give those to the roles in access_control."
)
_FROM_TRIGGER = (
    "On Airflow 3.1 and 3.2, start_from_trigger is switched off, so such a task first takes a worker."
)
_PANDAS = (
    "If the new site has pandas 3, a DataFrame that is pulled from XCom has text columns of dtype str, "
    "with NaN in place of None."
)


def add_to_checklist(project: Project) -> None:
    waiting = (task for task in project.tasks if task.value("depends_on_past") is True)
    unset = (task.dag for task in waiting if task.value("ignore_first_depends_on_past") is None)
    checklist.add_for(project, _FIRST_RUN, unset)
    if project.reaches("3.2"):
        checklist.add_for(project, _ACCESS, (dag for dag in project.dags if dag.given("access_control")))
    if project.target in ("3.1", "3.2"):
        deferred = (task.dag for task in project.tasks if task.value("start_from_trigger") is True)
        checklist.add_for(project, _FROM_TRIGGER, deferred)
    for path, file in project.files.items() if project.reaches("3.3") else ():
        if any(each.target.partition(".")[0] == "pandas" for each in file.imports):
            for key, definition in file.definitions.items():
                if any(each.startswith("@pandas") for each in definition.mentions):
                    checklist.add_for(project, _PANDAS, project.usage.of_code(Symbol(path, key)).dags)
