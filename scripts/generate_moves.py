"""Regenerate the tables in codemods/airflow/tables from real Airflow: `python scripts/generate_moves.py`."""

import json

from inventory import distributions, pins, releases, tables
from inventory.catalogue import NEWEST, Catalogue
from inventory.operators import Hierarchy
from inventory.outcomes import Advisor
from inventory.paths import PROVIDER_DISTRIBUTION, leaf, parent

from codemods.airflow import TARGETS, table

# Drop-in replacements that no redirect in Airflow reveals. Paths are under `airflow.`, and a pair of
# modules stands for the names that they share.
DROP_INS = {
    "decorators.base": "sdk.bases.decorator",
    "decorators.bash": "providers.standard.decorators.bash",
    "decorators.branch_external_python": "providers.standard.decorators.branch_external_python",
    "decorators.branch_python": "providers.standard.decorators.branch_python",
    "decorators.branch_virtualenv": "providers.standard.decorators.branch_virtualenv",
    "decorators.condition": "sdk.definitions.decorators.condition",
    "decorators.external_python": "providers.standard.decorators.external_python",
    "decorators.python": "providers.standard.decorators.python",
    "decorators.python_virtualenv": "providers.standard.decorators.python_virtualenv",
    "decorators.sensor": "providers.standard.decorators.sensor",
    "decorators.setup_teardown": "sdk.definitions.decorators.setup_teardown",
    "decorators.short_circuit": "providers.standard.decorators.short_circuit",
    "hooks.subprocess": "providers.standard.hooks.subprocess",
    "io.store": "sdk.io.store",
    "kubernetes.pre_7_4_0_compatibility.k8s_model": "providers.cncf.kubernetes.k8s_model",
    "kubernetes.pre_7_4_0_compatibility.kube_client": "providers.cncf.kubernetes.kube_client",
    "kubernetes.pre_7_4_0_compatibility.pod_generator": "providers.cncf.kubernetes.pod_generator",
    "kubernetes.pre_7_4_0_compatibility.secret": "providers.cncf.kubernetes.secret",
    "models.baseoperator.BaseOperatorMeta": "sdk.bases.operator.BaseOperatorMeta",
    "models.connection.Connection": "sdk.Connection",
    "models.dag.DagStateChangeCallback": "sdk.definitions.dag.DagStateChangeCallback",
    "models.dag.ScheduleArg": "sdk.definitions.dag.ScheduleArg",
    "models.mappedoperator.OperatorPartial": "sdk.definitions.mappedoperator.OperatorPartial",
    "models.param.DagParam": "sdk.definitions.param.DagParam",
    "models.variable.Variable": "sdk.Variable",
    "models.xcom_arg.MapXComArg": "sdk.definitions.xcom_arg.MapXComArg",
    "models.xcom_arg.PlainXComArg": "sdk.definitions.xcom_arg.PlainXComArg",
    "operators.python._BasePythonVirtualenvOperator": (
        "providers.standard.operators.python._BasePythonVirtualenvOperator"
    ),
    "operators.python.task": "sdk.task",
    "operators.trigger_dagrun": "providers.standard.operators.trigger_dagrun",
    "sdk.definitions.asset.Dataset": "sdk.Asset",
    "timetables.assets.AssetOrTimeSchedule": "sdk.AssetOrTimeSchedule",
    "timetables.datasets.DatasetOrTimeSchedule": "timetables.assets.AssetOrTimeSchedule",
    "timetables.events.EventsTimetable": "sdk.EventsTimetable",
    "timetables.interval": "sdk.definitions.timetables.interval",
    "timetables.trigger": "sdk.definitions.timetables.trigger",
    "utils.context.context_merge": "sdk.definitions.context.context_merge",
    "utils.dag_parsing_context.AirflowParsingContext": "sdk.definitions.context.AirflowParsingContext",
    "utils.edgemodifier.EdgeModifier": "sdk.EdgeModifier",
    "utils.helpers.chain": "sdk.chain",
    "utils.helpers.cross_downstream": "sdk.cross_downstream",
    "utils.log.secrets_masker.mask_secret": "sdk.log.mask_secret",
    "utils.operator_helpers.context_to_airflow_vars": "sdk.execution_time.context.context_to_airflow_vars",
    "utils.python_virtualenv": "providers.standard.utils.python_virtualenv",
    "utils.task_group.MappedTaskGroup": "sdk.definitions.taskgroup.MappedTaskGroup",
    "utils.template.literal": "sdk.literal",
    "utils.trigger_rule.TriggerRule": "sdk.TriggerRule",
    "utils.weekday.WeekDay": "providers.standard.utils.weekday.WeekDay",
    "utils.weight_rule.WeightRule": "sdk.WeightRule",
}

# The SDK's timetables describe a schedule but cannot compute one. They stand in for core's as a
# `schedule=` value only, not as a base class, so an import of core's that works is left alone.
STAY_WHILE_WORKING = ("airflow.timetables",)


def read_catalogue() -> Catalogue:
    older_core = [releases.published("apache-airflow", version) for version in pins.OLDER_CORE.split()]
    providers = {
        provider: [
            releases.published(PROVIDER_DISTRIBUTION + provider, version) for version in versions.split()
        ]
        for provider, versions in pins.PROVIDERS.items()
    }
    return Catalogue(older_core, releases.installed(TARGETS, older_core), providers)


def link_drop_ins(catalogue: Catalogue) -> None:
    """Link each pair, after checking it against the installs."""
    for short_old, short_new in DROP_INS.items():
        old, new = f"airflow.{short_old}", f"airflow.{short_new}"
        if old not in catalogue.public:
            raise SystemExit(f"{old} is in no release")
        if catalogue.status(new, NEWEST) != "works":
            raise SystemExit(f"{new} does not import cleanly on Airflow {NEWEST}")
        pairs = [(old, new)]
        if catalogue.name(old).is_module:
            pairs = [(path, f"{new}.{leaf(path)}") for path in catalogue.public if parent(path) == old]
        unlinked = [
            pair for pair in pairs if pair[1] in catalogue.public and len({*map(catalogue.thing, pair)}) == 2
        ]
        if not unlinked:
            raise SystemExit(f"the entry for {old} adds nothing")
        for pair in unlinked:
            catalogue.link(*pair)


def write_tables(catalogue: Catalogue) -> None:
    advisor = Advisor(catalogue, STAY_WHILE_WORKING)
    tables.write("names", tables.names(advisor))
    tables.write("homes", tables.homes(advisor))
    tables.write("stars", tables.stars(advisor))
    tables.write("classes", Hierarchy(advisor).rows())


def write_distributions() -> None:
    for name, content in (
        ("providers", distributions.by_package()),
        ("preinstalled", distributions.preinstalled()),
        ("brought_along", distributions.brought_along()),
    ):
        (table.FOLDER / f"{name}.json").write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    write_distributions()
    linked = read_catalogue()
    link_drop_ins(linked)
    write_tables(linked)
