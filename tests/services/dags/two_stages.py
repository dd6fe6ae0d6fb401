"""The first two stages of `interests`, built as the real DAG is."""

from airflow.sdk import DAG, chain

from weblode_airflow.schedule import daily
from weblode_airflow.sensors import wait_for_logs
from weblode_airflow.stages import stage
from weblode_airflow.turns import in_turn

with DAG("interests", **daily()) as dag:
    chain(wait_for_logs(poke_interval=3), *in_turn([stage("visits"), stage("crawl")]))

dag.get_task("crawl.run").retries = 0  # so that one kill turns it red
