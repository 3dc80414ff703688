"""Report the parts of plugins that Airflow 3 drops, or serves only through the FAB provider.

With FAB views, menu items or Flask blueprints in a plugin, the API server does not start unless
apache-airflow-providers-fab is installed, and then serves them under /pluginsv2. Once a project that pins
Airflow 3 declares that provider, the finding is only advice. `executors` and `ti_deps` are ignored.
An operator link whose `get_link` takes a date and no `ti_key` fails.
"""

from collections.abc import Iterator

from codemods.core.findings import Finding, finding
from codemods.core.spans import Site
from codemods.facts.syntax import Definition
from codemods.model.project import Project
from codemods.rules.shared.installed import PROVIDER, Installed

BEFORE = """
class Reports(AirflowPlugin):
    name = "reports"
    appbuilder_views = [{"name": "Ledger", "view": LedgerView()}]
"""

_FAB = f"{PROVIDER}fab"
_SUCCESSORS = {
    "appbuilder_views": "fastapi_apps, with external_views for the menu from 3.1",
    "appbuilder_menu_items": "external_views, from 3.1",
    "flask_blueprints": "fastapi_apps",
}
_IGNORED = {
    "executors": "Name the class by its full import path in [core] executor.",
    "ti_deps": "The scheduler runs no custom dependencies: put the condition in a sensor or in pre_execute.",
}
_LONG_IGNORED = ("hooks", "operators", "sensors")
_OLD_LINK = (
    "get_link is now given ti_key and no date, so this link fails. Write "
    "get_link(self, operator, *, ti_key), and read values with XCom.get_value(key=..., ti_key=ti_key)."
)


def find(project: Project) -> Iterator[Finding]:
    for file, reference, _ in project.references("airflow.plugins_manager.AirflowPlugin"):
        plugin = file.class_with_base(reference)
        for name, span in plugin.attributes.items() if plugin and not file.is_test else ():
            site = Site(file.path, span)
            if name in _IGNORED:
                yield finding(site, "breaks", f"A plugin's {name} are ignored. {_IGNORED[name]}")
            elif name in _SUCCESSORS:
                yield _flask_part(project, site, name)
            elif name in _LONG_IGNORED:
                yield finding(site, "modernize", f"A plugin's {name} have no effect. Import them directly.")
    for file, reference, _ in project.references("airflow.sdk.BaseOperatorLink"):
        for method in file.definitions.values() if reference.role == "base" else ():
            if _is_old_get_link(method) and file.definitions[method.parent].span.holds(reference.span):
                yield finding(Site(file.path, method.span), "breaks", _OLD_LINK)


def _is_old_get_link(method: Definition) -> bool:
    takes_the_key = (each.name == "ti_key" or each.kind == "**" for each in method.parameters)
    return method.name == "get_link" and bool(method.parent) and not any(takes_the_key)


def _flask_part(project: Project, site: Site, name: str) -> Finding:
    port = f"port them to {_SUCCESSORS[name]}"
    is_upgraded = 3 in project.pins.majors()
    if is_upgraded and _FAB in Installed(project).providers:
        return finding(site, "modernize", f"{name} are deprecated and served under /pluginsv2: {port}.")
    message = (
        f"With {name} in a plugin, the API server starts only if {_FAB} is installed, "
        f"and their URLs move under /pluginsv2. Require that provider beside Airflow 3, or {port}."
    )
    return finding(site, "breaks", message)
