"""The answers of codemods.airflow.moves, and the properties that hold over its whole table."""

import pytest

from codemods.airflow import TARGETS, table
from codemods.airflow.moves import (
    PREINSTALLED,
    Move,
    canonical,
    distribution,
    home,
    is_operator,
    lookup,
    removed_arguments,
    star_names,
)

STANDARD = "airflow.providers.standard"
EMPTY_OPERATOR = f"{STANDARD}.operators.empty.EmptyOperator"
DUMMY_OPERATOR = "airflow.operators.dummy_operator.DummyOperator"
POD = "airflow.providers.cncf.kubernetes.operators.pod"
OLD_POD = "airflow.providers.cncf.kubernetes.operators.kubernetes_pod"
HTTP = "airflow.providers.http.operators.http"
POSTGRES_OPERATOR = "airflow.providers.postgres.operators.postgres.PostgresOperator"
BIGQUERY = "airflow.providers.google.cloud.operators.bigquery"
PATHS = [row[0] for row in table.rows("names")]


@pytest.mark.parametrize(
    ("old", "target", "status", "new"),
    [
        ("airflow.DAG", "3.0", "works", "airflow.sdk.DAG"),
        ("airflow.models.dag.DAG", "3.1", "warns", "airflow.sdk.DAG"),
        ("airflow.models.Connection", "3.3", "works", "airflow.sdk.Connection"),
        ("airflow.decorators.task_group", "3.3", "warns", "airflow.sdk.task_group"),
        ("airflow.decorators.task_group.task_group", "3.3", "fails", "airflow.sdk.task_group"),
        ("airflow.datasets.Dataset", "3.0", "warns", "airflow.sdk.Asset"),
        ("airflow.Dataset", "3.3", "warns", "airflow.sdk.Asset"),
        (
            "airflow.timetables.datasets.DatasetOrTimeSchedule",
            "3.2",
            "fails",
            "airflow.sdk.AssetOrTimeSchedule",
        ),
        ("airflow.hooks.base_hook.BaseHook", "3.0", "fails", "airflow.hooks.base.BaseHook"),
        ("airflow.hooks.base_hook.BaseHook", "3.1", "fails", "airflow.sdk.BaseHook"),
        ("airflow.sdk.BaseHook", "3.0", "fails", "airflow.hooks.base.BaseHook"),
        ("airflow.operators.python.get_current_context", "3.3", "warns", "airflow.sdk.get_current_context"),
        ("airflow.operators.python.BaseOperator", "3.3", "fails", "airflow.sdk.BaseOperator"),
        ("airflow.utils.dates.timedelta", "3.3", "fails", "datetime.timedelta"),
        ("airflow.utils.weekday.WeekDay", "3.0", "fails", f"{STANDARD}.utils.weekday.WeekDay"),
        (
            "airflow.kubernetes.secret.Secret",
            "3.3",
            "fails",
            "airflow.providers.cncf.kubernetes.secret.Secret",
        ),
        (DUMMY_OPERATOR, "3.3", "fails", EMPTY_OPERATOR),
        (DUMMY_OPERATOR, "2.11", "warns", "airflow.operators.empty.EmptyOperator"),
        ("airflow.operators.http_operator.SimpleHttpOperator", "3.3", "fails", f"{HTTP}.HttpOperator"),
        (f"{HTTP}.SimpleHttpOperator", "2.11", "fails", f"{HTTP}.HttpOperator"),
        (f"{OLD_POD}.KubernetesPodOperator", "3.0", "fails", f"{POD}.KubernetesPodOperator"),
        ("airflow.utils.dates.days_ago", "3.0", "fails", None),
        ("airflow.utils.dates.days_ago", "2.11", "fails", None),
        ("airflow.utils.timezone.make_aware", "3.1", "fails", None),
        ("airflow.executors.sequential_executor.SequentialExecutor", "3.3", "fails", None),
    ],
)
def test_a_name_moves(old, target, status, new):
    assert lookup(old, target) == Move(old, new, status, is_module=False)


@pytest.mark.parametrize(
    ("old", "target", "status", "new"),
    [
        ("airflow.operators.bash", "3.3", "warns", f"{STANDARD}.operators.bash"),
        ("airflow.operators.bash_operator", "2.11", "warns", "airflow.operators.bash"),
        (OLD_POD, "3.3", "fails", POD),
        ("airflow.operators.python", "3.3", "warns", None),
        ("airflow.operators.dummy", "3.3", "fails", None),
        ("airflow.utils.timezone", "3.3", "warns", None),
    ],
)
def test_a_module_moves_only_if_one_module_has_all_its_names(old, target, status, new):
    assert lookup(old, target) == Move(old, new, status, is_module=True)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("airflow.utils.types.NOTSET", "airflow.serialization.definitions.notset.NOTSET"),
        (
            "airflow.utils.helpers.render_template_to_string",
            "airflow.sdk.definitions.context.render_template_to_string",
        ),
    ],
)
def test_airflows_own_misdirections_are_not_followed(old, new):
    assert lookup(old, "3.3").new == new


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    "path",
    [
        "airflow",
        "airflow.models",
        "airflow.models.TaskInstance",
        "airflow.models.DagRun.find",
        "airflow.models.XCom",
        "airflow.configuration.conf",
        "airflow.utils.log.logging_mixin.LoggingMixin",
        "airflow.timetables.interval.CronDataIntervalTimetable",
        "airflow.sdk.DAG",
        "airflow.providers.common.compat.sdk.DAG",
        "airflow.providers.airbyte.operators.airbyte",
        f"{BIGQUERY}.BigQueryInsertJobOperator",
        "airflow_helpers.DAG",
        "",
    ],
)
def test_a_name_stays(path, target):
    assert lookup(path, target) is None


@pytest.mark.parametrize("path", ["airflow.decorators.task", "airflow.utils.weekday.WeekDay"])
def test_a_replacement_that_needs_airflow_3_is_not_offered_on_2(path):
    assert lookup(path, "2.11") is None


def test_the_longest_known_prefix_matches():
    assert lookup("airflow.models.Variable.get", "3.3").old == "airflow.models.Variable"
    assert lookup("airflow.utils.timezone.utcnow", "3.3").new == "airflow.sdk.timezone.utcnow"
    assert lookup("airflow.contrib.never.existed", "3.3").old == "airflow.contrib"


@pytest.mark.parametrize(
    ("old", "hint"),
    [
        (POSTGRES_OPERATOR, "airflow.providers.common.sql.operators.sql.SQLExecuteQueryOperator"),
        (
            "airflow.contrib.operators.bigquery_operator.BigQueryOperator",
            f"{BIGQUERY}.BigQueryInsertJobOperator",
        ),
    ],
)
def test_a_successor_with_other_arguments_is_only_a_hint(old, hint):
    assert lookup(old, "3.3") == Move(old, None, "fails", is_module=False, hint=hint)


def test_a_provider_path_that_still_imports_is_not_rewritten():
    hooks = "airflow.providers.snowflake.hooks"
    old, new = f"{hooks}.snowflake_sql_api.SnowflakeSqlApiHook", f"{hooks}.sql_api.SnowflakeSqlApiHook"
    assert lookup(old, "3.3") == Move(old, None, "warns", is_module=False, hint=new)


def test_an_unknown_target_is_refused():
    with pytest.raises(ValueError):
        lookup("airflow.DAG", "2.10")


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("airflow.DAG", "airflow.sdk.DAG"),
        ("airflow.models.dag.DAG", "airflow.sdk.DAG"),
        ("airflow.sdk.definitions.dag.DAG", "airflow.sdk.DAG"),
        ("airflow.decorators.task.branch", "airflow.sdk.task.branch"),
        ("airflow.models.dagrun.DagRun", "airflow.models.DagRun"),
        ("airflow.timetables.interval.CronDataIntervalTimetable", "airflow.sdk.CronDataIntervalTimetable"),
        ("airflow.utils.dates.days_ago", "airflow.utils.dates.days_ago"),
        ("airflow.operators.postgres_operator.PostgresOperator", POSTGRES_OPERATOR),
        (DUMMY_OPERATOR, EMPTY_OPERATOR),
        ("airflow.nothing.Known", "airflow.nothing.Known"),
        ("pendulum.today", "pendulum.today"),
    ],
)
def test_canonical(path, expected):
    assert canonical(path) == expected


@pytest.mark.parametrize(
    ("name", "target", "expected"),
    [
        (
            "airflow.sdk.CronDataIntervalTimetable",
            "3.0",
            "airflow.timetables.interval.CronDataIntervalTimetable",
        ),
        ("airflow.sdk.CronDataIntervalTimetable", "3.2", "airflow.sdk.CronDataIntervalTimetable"),
        ("airflow.sdk.task", "2.11", "airflow.decorators.task"),
        ("airflow.sdk.task.branch", "2.11", "airflow.decorators.task.branch"),
        ("airflow.sdk.Param", "2.11", "airflow.models.Param"),
        ("airflow.sdk.timezone.utc", "2.11", "airflow.utils.timezone.utc"),
        ("airflow.sdk.DeadlineAlert", "3.0", "airflow.sdk.DeadlineAlert"),
        (EMPTY_OPERATOR, "2.11", "airflow.operators.empty.EmptyOperator"),
        (EMPTY_OPERATOR, "3.0", EMPTY_OPERATOR),
        ("pendulum.today", "3.0", "pendulum.today"),
    ],
)
def test_home(name, target, expected):
    assert home(name, target) == expected


def test_star_names():
    assert {"DAG", "Variable"} <= set(star_names("airflow.models"))
    assert {"days_ago", "timedelta"} <= set(star_names("airflow.utils.dates"))
    assert "DummyOperator" in star_names("airflow.operators.dummy_operator")
    assert "KubernetesPodOperator" in star_names(OLD_POD)
    assert star_names("airflow.nothing") == ()


def test_distribution():
    assert distribution(POD) == "apache-airflow-providers-cncf-kubernetes"
    assert distribution("airflow.providers.http") == "apache-airflow-providers-http"
    assert distribution("airflow.providers.httpx.Hook") is None
    assert distribution("airflow.models.DAG") is None
    assert distribution(EMPTY_OPERATOR) in PREINSTALLED
    assert distribution(POD) not in PREINSTALLED


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("airflow.sdk.BaseOperator", True),
        ("airflow.sdk.BaseSensorOperator", True),
        (EMPTY_OPERATOR, True),
        (POSTGRES_OPERATOR, True),
        ("airflow.providers.amazon.aws.sensors.s3.S3KeySensor", True),
        ("airflow.providers.postgres.hooks.postgres.PostgresHook", False),
        ("airflow.sdk.DAG", False),
        ("plugins.MyOperator", None),
    ],
)
def test_is_operator(name, expected):
    assert is_operator(name) is expected


def test_removed_arguments():
    assert removed_arguments(f"{BIGQUERY}.BigQueryInsertJobOperator") == ("delegate_to",)
    assert removed_arguments(f"{STANDARD}.operators.python.PythonOperator") == ("provide_context",)
    assert removed_arguments("airflow.sdk.BaseOperator") == ("task_concurrency",)
    assert removed_arguments(EMPTY_OPERATOR) == ()
    assert removed_arguments("plugins.MyOperator") == ()


def moved(path, target):
    """Where a path ends up on a target; None if it has to go and has nowhere to."""
    move = lookup(path, target)
    return path if move is None else move.new and move.new + path[len(move.old) :]


@pytest.mark.parametrize("name", ["names", "homes", "stars", "classes"])
def test_a_search_finds_every_row(name):
    rows = list(table.rows(name))
    assert len(rows) > 100
    assert [key for key, *cells in rows if table.find(name, key) != cells] == []


@pytest.mark.parametrize("target", TARGETS)
def test_a_new_path_moves_no_further(target):
    moves = filter(None, (lookup(path, target) for path in PATHS))
    assert [move for move in moves if move.new and lookup(move.new, target)] == []


@pytest.mark.parametrize("target", TARGETS[1:])
def test_going_through_2_11_ends_where_going_directly_does(target):
    halfway = {path: moved(path, "2.11") or path for path in PATHS}
    ends = [(path, moved(path, target), moved(step, target)) for path, step in halfway.items()]
    assert [(path, direct, stepped) for path, direct, stepped in ends if direct != stepped] == []


@pytest.mark.parametrize("target", TARGETS)
def test_a_move_keeps_the_canonical_name(target):
    moves = filter(None, (lookup(path, target) for path in PATHS))
    renames = [move for move in moves if move.new and not move.is_module]
    assert [move for move in renames if canonical(move.new) != canonical(move.old)] == []


def test_a_canonical_name_is_its_own():
    assert [path for path in PATHS if canonical(canonical(path)) != canonical(path)] == []


@pytest.mark.parametrize("target", TARGETS)
def test_a_home_leads_back_to_its_name(target):
    names = [row[0] for row in table.rows("homes")]
    assert [name for name in names if canonical(home(name, target)) != name] == []
    assert [name for name in names if (move := lookup(home(name, target), target)) and move.new] == []
