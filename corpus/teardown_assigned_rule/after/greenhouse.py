from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, TriggerRule

with DAG("greenhouse", start_date=datetime(2024, 1, 1), schedule=None):
    create_tray = BashOperator(task_id="create_tray", bash_command="echo tray")
    sow = BashOperator(task_id="sow", bash_command="echo sow")
    delete_tray = BashOperator(task_id="delete_tray", bash_command="echo gone")
    delete_tray.as_teardown(setups=create_tray, on_failure_fail_dagrun=True)
    # Clean up even if the setup failed, as it may have left something behind.
    delete_tray.trigger_rule = TriggerRule.ALL_DONE  # whatever happened
    create_tray >> sow >> delete_tray
    # work_done fails the run when the work failed but its teardown succeeded.
    sow >> EmptyOperator(task_id="work_done")

    # The rule is assigned before the creator exists.
    delete_frame = BashOperator(task_id="delete_frame", bash_command="echo gone")
    delete_frame.trigger_rule = "all_done"
    create_frame = BashOperator(task_id="create_frame", bash_command="echo frame")
    harden = BashOperator(task_id="harden", bash_command="echo harden")
    create_frame >> harden >> delete_frame
    delete_frame.as_teardown(setups=create_frame, on_failure_fail_dagrun=True)
    # Clean up even if the setup failed, as it may have left something behind.
    delete_frame.trigger_rule = "all_done"
    # work_done_delete_frame fails the run when the work failed but its teardown succeeded.
    harden >> EmptyOperator(task_id="work_done_delete_frame")

    # And here after the wiring.
    create_pot = BashOperator(task_id="create_pot", bash_command="echo pot")
    plant = BashOperator(task_id="plant", bash_command="echo plant")
    delete_pot = BashOperator(task_id="delete_pot", bash_command="echo gone")
    create_pot >> plant >> delete_pot
    delete_pot.as_teardown(setups=create_pot, on_failure_fail_dagrun=True)
    # Clean up even if the setup failed, as it may have left something behind.
    delete_pot.trigger_rule = "all_done"
    # work_done_delete_pot fails the run when the work failed but its teardown succeeded.
    plant >> EmptyOperator(task_id="work_done_delete_pot")

    # One statement serves a cleanup and a notice, so both stay.
    delete_labels = BashOperator(task_id="delete_labels", bash_command="echo gone")
    notify = BashOperator(task_id="notify", bash_command="echo told")
    BashOperator(task_id="label", bash_command="echo label") >> [delete_labels, notify]
    for last in (delete_labels, notify):
        last.trigger_rule = "all_done"
