"""A plugin with a view that may use the database, a dropped attribute, and empty boilerplate."""

from airflow.models import DagRun
from airflow.plugins_manager import AirflowPlugin
from flask_appbuilder import BaseView

from rules import BooksAreOpen


class LedgerView(BaseView):
    def list(self):
        return str(len(DagRun.find(dag_id="ledger")))


class Reports(AirflowPlugin):
    name = "reports"
    executors = []
    flask_blueprints = []
    appbuilder_views = [{"name": "Ledger", "view": LedgerView()}]
    ti_deps = [BooksAreOpen()]
