"""A plugin with a view that may use the database, an old link, and dropped or empty attributes."""

from airflow.models import BaseOperatorLink, DagRun
from airflow.plugins_manager import AirflowPlugin
from flask_appbuilder import BaseView

from rules import BooksAreOpen


class LedgerView(BaseView):
    def list(self):
        return str(len(DagRun.find(dag_id="ledger")))


class LedgerLink(BaseOperatorLink):
    name = "Ledger"

    def get_link(self, operator, dttm):
        return f"/ledger/{dttm:%Y}"


class Reports(AirflowPlugin):
    name = "reports"
    executors = []
    flask_blueprints = []
    appbuilder_views = [{"name": "Ledger", "view": LedgerView()}]
    ti_deps = [BooksAreOpen()]
