from datetime import datetime

from airflow.providers.cncf.kubernetes.operators.pod import KubernetesPodOperator
from airflow.sdk import DAG
from kubernetes.client import V1EnvVar
from kubernetes.client import models as k8s

with DAG("foundry", start_date=datetime(2024, 1, 1), schedule=None):
    KubernetesPodOperator(
        task_id="cast",
        image="foundry",
        image_pull_secrets=[k8s.V1LocalObjectReference(name="registry")],
        env_vars=[V1EnvVar(name="METAL", value="tin"), V1EnvVar(name="MOULD", value="bell")],
        env_from=[
            k8s.V1EnvFromSource(config_map_ref=k8s.V1ConfigMapEnvSource(name="heat", optional=True)),
            k8s.V1EnvFromSource(secret_ref=k8s.V1SecretEnvSource(name="recipe", optional=False)),
        ],
        container_resources=k8s.V1ResourceRequirements(
            requests={"cpu": "0.5", "memory": "1Gi"}, limits=dict(cpu="2")
        ),
        volumes=[
            k8s.V1Volume(
                name="sand", persistent_volume_claim=k8s.V1PersistentVolumeClaimVolumeSource(
                    claim_name="sand",
                    read_only=True,
                )
            )
        ],
    )
