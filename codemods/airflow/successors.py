"""What takes the place of the names that Airflow 3 dropped without a redirect."""

from codemods.airflow import table

_FAB = "airflow.providers.fab"
_AUTH_TYPES = ("AUTH_DB", "AUTH_LDAP", "AUTH_OAUTH", "AUTH_REMOTE_USER")
_OF_TYPING = ("Protocol", "TypedDict", "runtime_checkable")
_OF_PYDANTIC = ("BaseModel", "ConfigDict", "PlainSerializer", "PlainValidator", "ValidationInfo")
_RESOURCES = "auth.managers.models.resource_details"
# The same thing under another path.
SURVIVORS = {
    f"airflow.{old}": new
    for old, new in {
        f"{_RESOURCES}.AccessView": f"airflow.api_fastapi.{_RESOURCES}.AccessView",
        f"{_RESOURCES}.DagAccessEntity": f"airflow.api_fastapi.{_RESOURCES}.DagAccessEntity",
        "models.baseoperator.ScheduleInterval": "airflow.sdk.definitions.dag.ScheduleInterval",
        "models.dag.ScheduleInterval": "airflow.sdk.definitions.dag.ScheduleInterval",
        "settings.SASession": "sqlalchemy.orm.Session",
        "www.app.csrf": f"{_FAB}.www.app.csrf",
        "www.auth.has_access_view": f"{_FAB}.www.auth.has_access_view",
        **{f"typing_compat.{name}": f"typing.{name}" for name in _OF_TYPING},
        **{f"utils.pydantic.{name}": f"pydantic.{name}" for name in _OF_PYDANTIC},
        **{f"www.fab_security.manager.{name}": f"flask_appbuilder.const.{name}" for name in _AUTH_TYPES},
    }.items()
}

_WEB = (
    "The Flask web server is gone. Serve the page from a plugin's fastapi_apps, or keep it as a Flask view "
    f"with the helpers in {_FAB}.www and flask.current_app."
)
_USERS = f"Users and roles now belong to the FAB provider: take the counterpart from {_FAB}.auth_manager."
_TABLE = "Its table is gone, so remove the code that reads or cleans it."
_WAYS_OUT = {
    f"airflow.{prefix}": way_out
    for prefixes, way_out in {
        ("www", "www_rbac", "utils.airflow_flask_app"): _WEB,
        (
            "api_connexion",
        ): "REST API v1 is gone. Write the endpoint with FastAPI, in a plugin's fastapi_apps.",
        ("auth", "security", "www.fab_security", "www.security", "www.security_manager", "api.auth"): _USERS,
        ("models.SlaMiss", "models.slamiss", "models.TaskFail", "models.taskfail"): _TABLE,
        ("models.DagPickle", "models.dagpickle", "models.SensorInstance", "models.sensorinstance"): _TABLE,
        ("api", "models", "jobs"): "Ask the REST API for it, with apache-airflow-client.",
        ("cli", "bin"): "Run the airflow command, or call the REST API with apache-airflow-client.",
        ("executors.debug_executor", "exceptions.BackfillUnfinished"): (
            "Run the DAG with dag.test(), and check the state of the run that it returns."
        ),
        (
            "executors",
        ): "Use LocalExecutor or a provider's executor, or derive yours from the new BaseExecutor.",
        ("exceptions",): "Airflow no longer raises it. Stop catching it, and raise an exception of your own.",
        (
            "migrations",
        ): "It served Airflow 2's own migrations. Drop this copy: `airflow db migrate` has its own.",
        ("serialization.serialized_objects.decode_timezone",): "Use pendulum.timezone, which takes the same.",
        ("utils.dag_cycle_tester",): "Call dag.check_cycle(), or leave it to DagBag, which checks each DAG.",
        ("lineage",): "Use Asset for inlets and outlets, or the OpenLineage provider.",
        ("serialization.pydantic",): "Use the objects in the task's context.",
        ("providers",): "Its provider's changelog names the successor, under the release that removed it.",
        ("contrib", "operators", "sensors", "hooks"): (
            "Take its counterpart from the provider of that service, or copy it from Airflow 2's source."
        ),
    }.items()
    for prefix in prefixes
}


def way_out(dotted: str) -> str:
    """What to do about a name that is gone."""
    known = (_WAYS_OUT[path] for path in table.prefixes(dotted) if path in _WAYS_OUT)
    return next(known, "Copy what you need of it from Airflow 2's source into the project, or drop its use.")
