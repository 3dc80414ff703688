"""all_done on a join, a notification and an end marker: none of them frees anything."""

from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG

with DAG("keep_notify_and_end", start_date=datetime(2024, 1, 1), schedule=None):
    create = BashOperator(task_id="create_invoices", bash_command="echo invoices")
    post = BashOperator(task_id="post_invoices", bash_command="echo post")
    mail = BashOperator(task_id="mail_invoices", bash_command="echo mail")
    join = EmptyOperator(task_id="join", trigger_rule="all_done")
    notify = BashOperator(task_id="notify_finance", bash_command="echo told", trigger_rule="all_done")
    end = EmptyOperator(task_id="end", trigger_rule="all_done")

    create >> [post, mail] >> join >> notify >> end
