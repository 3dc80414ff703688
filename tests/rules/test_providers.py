"""Provider operators that must stay as they are, and forms that the corpus does not hold."""

import pytest
from harness import findings, fixed, write_files

HEAD = """
from airflow import DAG
from airflow.providers.cncf.kubernetes.operators.pod import KubernetesPodOperator
from airflow.providers.docker.operators.docker import DockerOperator
from airflow.providers.google.cloud.operators import kubernetes_engine
from airflow.providers.google.cloud.transfers.gcs_to_bigquery import GCSToBigQueryOperator
from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.providers.postgres.operators.postgres import PostgresOperator
from airflow.providers.sqlite.operators.sqlite import SqliteOperator
from kubernetes.client import models as k8s
import settings
"""
ONLY = ("--select", "providers")


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("isinstance(task, PostgresOperator)", "tested for"),
        ("PostgresOperator.template_fields", "attribute"),
        ("PostgresOperator(task_id='a', **settings.load())", "only some"),
        ("PostgresOperator(task_id='a', dag=DAG('d', default_args=settings.load()))", "default_args"),
        ("PostgresOperator(task_id='a', runtime_parameters={'a': 1})", "runtime_parameters"),
        ("PostgresOperator(task_id='a', database='b', hook_params={'database': 'c'})", "hook_params"),
        ("PostgresOperator(task_id='a', conn_id='b', postgres_conn_id='c')", "both conn_id"),
        ("k8s.V1VolumeMount('/data', name='data')", "Name each argument"),
        ("k8s.V1EnvVar(*settings.pair)", "Name each argument"),
        ("SqliteOperator(task_id='a', parameters=['{{ ds }}'])", "templates"),
        (
            "DB = {'postgres_conn_id': 'c'}\nPostgresOperator(task_id='a', **DB)\nPostgresHook(**DB)",
            "read by other code too",
        ),
        (
            "DB = {'postgres_conn_id': 'c'}\nPostgresOperator(task_id='a', **DB)\n"
            "GCSToBigQueryOperator(task_id='b', **DB)",
            "shared",
        ),
        ("class Mine(PostgresOperator):\n    pass", "can be seen"),
        (
            "class Mine(PostgresOperator):\n    def execute(self, context):\n        self.hook.run()\n"
            "Mine(task_id='a')",
            "attributes",
        ),
        ("KubernetesPodOperator(task_id='a', resources=settings.load())", "container_resources"),
        (
            "KubernetesPodOperator(task_id='a', on_finish_action='delete_pod',\n"
            "    default_args={'is_delete_operator_pod': False})",
            "ignored",
        ),
        (
            "GCSToBigQueryOperator(task_id='a', bigquery_conn_id='b', google_cloud_storage_conn_id='c')",
            "one gcp_conn_id",
        ),
        ("GCSToBigQueryOperator(task_id='a', default_args={'bigquery_conn_id': 'b'})", "now ignores"),
        ("DockerOperator(task_id='a', volumes=['a:b'])", "mounts"),
        ("for x in (True, 'force'):\n    DockerOperator(task_id='a', auto_remove=x)", "Other tasks"),
        (
            "C = {'name': 'c'}\nkubernetes_engine.GKEDeleteClusterOperator(task_id='a', **C)\n"
            "KubernetesPodOperator(task_id='b', **C)",
            "Other tasks",
        ),
    ],
)
def test_reports_what_has_no_exact_rewrite(tmp_path, body, reason):
    write_files(tmp_path, {"dag.py": HEAD + body})
    found = findings(tmp_path, ".", *ONLY)
    assert found
    assert all(reason in each["message"] and not each["fixable"] for each in found), found


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "PostgresOperator(task_id='a', postgres_conn_id='c', database='b', hook_params={'options': 'o'})",
            "(task_id='a', conn_id='c', database='b', hook_params={'options': 'o'})",
        ),
        ("PostgresOperator(task_id='a', conn_id='c')", "SQLExecuteQueryOperator(task_id='a', conn_id='c')"),
        (
            "def run(context):\n    PostgresOperator(task_id='a', postgres_conn_id='c').execute(context)",
            "SQLExecuteQueryOperator(task_id='a', conn_id='c').execute(context)",
        ),
        (
            "class Mine(PostgresOperator):\n    template_ext = ()\nMine(task_id='a')",
            "class Mine(SQLExecuteQueryOperator):\n    template_ext = ()\n"
            "Mine(task_id='a', conn_id='postgres_default')",
        ),
        (
            "KubernetesPodOperator(task_id='a', resources=k8s.V1ResourceRequirements())",
            "container_resources=k8s.V1ResourceRequirements()",
        ),
        (
            "KubernetesPodOperator(task_id='a', is_delete_operator_pod=False, on_finish_action='delete_pod')",
            "KubernetesPodOperator(task_id='a', on_finish_action='keep_pod')",
        ),
        (
            "from airflow.decorators import task\n@task.docker(image='i', auto_remove=False)\n"
            "def f(): ...\nf()",
            "auto_remove='never'",
        ),
        (
            "KubernetesPodOperator(task_id='a', resources={'request_cpu': '1', 'limit_gpu': 2})",
            "requests={'cpu': '1'},\n        limits={'nvidia.com/gpu': '2'}",
        ),
        (
            "KubernetesPodOperator(task_id='a', resources={'limit_ephemeral_storage': '1G'})",
            "container_resources=V1ResourceRequirements(limits={'ephemeral-storage': '1G'})",
        ),
        ("GCSToBigQueryOperator(task_id='a', delegate_to=None)", "GCSToBigQueryOperator(task_id='a')"),
    ],
)
def test_rewrites(tmp_path, body, expected):
    assert expected in fixed(tmp_path, HEAD + body, *ONLY)


def test_a_flag_that_the_old_site_already_ignored_stays(tmp_path):
    pins = "apache-airflow==2.11.0\napache-airflow-providers-cncf-kubernetes==10.4.3"
    write_files(tmp_path, {"requirements.txt": pins})
    body = "KubernetesPodOperator(task_id='a', is_delete_operator_pod=False)"
    assert body in fixed(tmp_path, HEAD + body, *ONLY)
