"""Helpers of the firing DAG."""


class Keys:
    DOOR = "door"


def potter_of(run_id, context):
    return (
        context["params"]["potter"]
        if context["params"]["potter"] is not None
        else run_id[:0] + "the apprentice who is on duty today"
    )
