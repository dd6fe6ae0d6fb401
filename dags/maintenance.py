"""### Retention

Deletes runs that were never published or were replaced long ago, and Airflow's old logs. It deletes published days and
archived pages only where `[retention]` asks for it, and passes over a pipeline that is at work.
"""

from airflow.sdk import DAG

from weblode_airflow.maintenance import ApplyRetention
from weblode_airflow.schedule import each_afternoon

with DAG("maintenance", doc_md=__doc__, **each_afternoon()) as dag:
    ApplyRetention()
