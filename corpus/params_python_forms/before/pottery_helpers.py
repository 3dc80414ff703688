"""Helpers of the firing DAG."""


class Keys:
    DOOR = "door"


def potter_of(run_id, context):
    return context["dag_run"].conf.get("potter", run_id[:0] + "the apprentice who is on duty today")
