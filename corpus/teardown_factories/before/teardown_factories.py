"""A factory of whole pairs is edited once. A general one is not edited, or all its tasks would be marked."""

from datetime import datetime

from airflow import DAG
from building import render_on_farm, shell

with DAG("teardown_pair_factory", start_date=datetime(2024, 1, 1), schedule=None):
    render_on_farm("maps")
    render_on_farm("charts")

with DAG("teardown_general_factory", start_date=datetime(2024, 1, 1), schedule=None):
    create = shell("create_box")
    pack = shell("pack")
    delete = shell("delete_box", trigger_rule="all_done")
    create >> pack >> delete
    shell("count") >> shell("notify", trigger_rule="all_done")
    shell("print_labels") >> shell("cleanup", trigger_rule="all_done")
