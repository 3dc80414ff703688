"""What the providers' changelogs say has changed behind the same names, for the cut-over checklist."""

from codemods.core.grouping import grouped
from codemods.model.graph import TaskNode
from codemods.model.project import Project
from codemods.rules.shared import checklist

_AMAZON, _GOOGLE = "amazon.aws", "google.cloud"
# Paths under `airflow.providers`, and what to know if the project uses one.
_CHANGES = {
    ("ssh", "sftp"): (
        "SSH and SFTP connections now refuse a host whose key is not known, and DSA keys. "
        "Give each a host_key, or no_host_key_check."
    ),
    ("smtp",): "SMTP connections now check the server's certificate. The extra ssl_context chooses how.",
    ("slack.operators.slack_webhook", "slack.hooks.slack_webhook"): (
        "A Slack webhook's token must now be its connection's password, not part of the host or an extra."
    ),
    ("snowflake",): "A Snowflake connection's private_key_content must now be in base64.",
    ("standard.operators.trigger_dagrun",): (
        "From 3.3, a TriggerDagRunOperator that is retried or cleared returns to the run that it started, "
        "and starts no other. durable=False keeps the old way."
    ),
    ("cncf.kubernetes.operators.pod",): (
        "A retried pod task with no XCom now counts the earlier try's pod as its own if that succeeded. "
        "Labels and annotations must be strings, and the XCom sidecar's image is a pinned alpine."
    ),
    ("cncf.kubernetes.operators.job",): "Job operators now need the right to get jobs, not just jobs/status.",
    (f"{_AMAZON}.operators.glue.GlueJobOperator",): (
        "From 3.3, a retried GlueJobOperator may return to its running job. durable=False starts a new one."
    ),
    tuple(f"{_AMAZON}.transfers.{each}" for each in ("ftp_to_s3", "s3_to_ftp", "s3_to_sftp", "sftp_to_s3")): (
        "In transfers between S3 and FTP or SFTP, a string of file names is now matched as a prefix, "
        "not anywhere in the name."
    ),
    (f"{_GOOGLE}.operators.dataflow", f"{_GOOGLE}.transfers.bigquery_to_gcs"): (
        "Killing a deferred Dataflow task or a BigQueryToGCSOperator now cancels its job, "
        "unless cancel_on_kill=False."
    ),
    (f"{_GOOGLE}.transfers.gcs_to_sftp",): "GCSToSFTPOperator now makes a folder of a folder marker.",
    ("microsoft.azure.transfers.s3_to_wasb",): "S3ToAzureBlobStorageOperator now checks S3's certificate.",
    ("apache.spark",): "The Spark provider now installs pyspark, and so spark-submit, only with that extra.",
    ("microsoft.azure.operators.asb",): "A Service Bus message callback is now also handed the context.",
    ("microsoft.azure.operators.batch", "microsoft.azure.hooks.batch"): (
        "Azure Batch now goes through azure-batch 15, whose client and models have other names."
    ),
    ("microsoft.azure.operators.powerbi",): (
        "From 3.3, a Power BI refresh starts on the worker, which needs access. "
        "durable=False keeps the old way."
    ),
    ("microsoft.azure.hooks.cosmos",): "Cosmos DB's containers and documents now need a partition key.",
    ("microsoft.azure.operators.synapse", "microsoft.azure.hooks.synapse"): (
        "A Synapse pipeline's connection now has the type azure_synapse."
    ),
    (f"{_AMAZON}.operators.redshift_data", f"{_AMAZON}.hooks.redshift_data"): (
        "RedshiftDataHook.execute_query now returns an object that holds the statement's id. "
        "With wait_for_completion=False, the operator no longer waits even if it is deferrable."
    ),
    ("databricks.operators.databricks",): (
        "A Databricks job's payload is now checked when its task runs, "
        "so loading the DAG no longer finds a mistake."
    ),
    ("docker",): "Where DOCKER_HOST is set, it is now the default of docker_url.",
    (f"{_GOOGLE}.hooks.cloud_sql", f"{_GOOGLE}.operators.cloud_sql"): (
        "The Cloud SQL proxy is now downloaded with the system's certificates, not certifi's."
    ),
    ("slack.operators.slack.SlackAPIFileOperator", "slack.transfers.sql_to_slack"): (
        "Uploads to Slack now use its second API, "
        "for which the app needs files:write and the scopes to read channels."
    ),
}
_IF_DEFERRED = {
    (f"{_AMAZON}.operators", f"{_AMAZON}.sensors"): (
        "A deferred AWS task now waits with its own region_name, verify and botocore_config, "
        "not the triggerer's."
    ),
    ("cncf.kubernetes.operators",): (
        "A deferred Kubernetes task now prefers the triggerer's own cluster to the default kubeconfig, "
        "and a job's config_file must be on the triggerer too."
    ),
    (f"{_GOOGLE}.sensors.pubsub",): "A deferred PubSubPullSensor now heeds return_immediately=False.",
    ("http.operators", "http.sensors"): (
        "An HTTP task that is deferred during the upgrade fails, so let those end first. "
        "A deferred one no longer sends its connection's headers on after a redirect to another host."
    ),
    ("standard.sensors.external_task.ExternalTaskSensor",): (
        "A deferred ExternalTaskSensor now polls at its poke_interval, where it did so every 2 seconds."
    ),
}
_OF_DECORATORS = {
    "bash": "@task.bash no longer renders its env, cwd and arguments a second time.",
    "kubernetes": 'With no namespace, @task.kubernetes now runs in the cluster\'s own, not in "default".',
}


def add_to_checklist(project: Project) -> None:
    if not project.reaches("3.0"):
        return
    by_operator = grouped(project.tasks, lambda task: f"{task.fact.operator}.")
    for short_paths, text in (_CHANGES | _IF_DEFERRED).items():
        paths = [f"airflow.providers.{each}" for each in short_paths]
        prefixes = tuple(f"{path}." for path in paths)
        tasks = [task for name, own in by_operator.items() if name.startswith(prefixes) for task in own]
        if short_paths in _IF_DEFERRED:
            checklist.add_for(project, text, (each.dag for each in tasks if _may_defer(each)))
        elif dags := [task.dag for task in tasks if task.dag]:
            checklist.add_for(project, text, dags)
        elif any(not use.file.is_test for use in project.references(*paths)):
            checklist.add(project, text)
    for task in (each for each in project.tasks if each.kind in _OF_DECORATORS):
        checklist.add_for(project, _OF_DECORATORS[task.kind], [task.dag])


def _may_defer(task: TaskNode) -> bool:
    return task.value("deferrable", False) is not False
