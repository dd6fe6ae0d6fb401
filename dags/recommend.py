"""### Each reader's recommendations

Reads a repository's items and its readers' events from the sources under `[recommend]`, and publishes
`recommendations`, `similar_items`, `popular_items` and `recommend_accuracy`. Where Redis is configured, the latest
day's lists go live in one switch; a backfill leaves them alone.

Each day adds to the latest day before it. To make one again, clear its first stage with everything downstream, and
then do the same for the days after it.
"""

from airflow.sdk import DAG, chain

from weblode_airflow.schedule import daily
from weblode_airflow.stages import stage
from weblode_airflow.turns import in_turn

with DAG("recommend", doc_md=__doc__, **daily()) as dag:
    stages = [
        stage("harvest"),
        stage("items"),
        stage("events"),
        stage("profiles"),
        stage("similar"),
        stage("lists"),
        stage("evaluation"),
    ]
    chain(*in_turn(stages))
