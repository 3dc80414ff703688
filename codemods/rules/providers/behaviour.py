"""What the providers' changelogs say has changed behind the same names, for the cut-over checklist."""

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
        "Labels and annotations must be strings."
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
}


def add_to_checklist(project: Project) -> None:
    if not project.reaches("3.0"):
        return
    for short_paths, text in _CHANGES.items():
        paths = [f"airflow.providers.{each}" for each in short_paths]
        prefixes = tuple(f"{path}." for path in paths)
        if dags := [
            task.dag for task in project.tasks if task.dag and f"{task.fact.operator}.".startswith(prefixes)
        ]:
            checklist.add_for(project, text, dags)
        elif any(not use.file.is_test for use in project.references(*paths)):
            checklist.add(project, text)
