"""The first two stages of `interests`, built as the real DAG is."""

from airflow.sdk import DAG, chain

from weblode_airflow.schedule import daily
from weblode_airflow.sensors import WaitForLogs, in_turn
from weblode_airflow.stages import stage

with DAG("interests", **daily()) as dag:
    chain(WaitForLogs(poke_interval=3), *in_turn([stage("visits"), stage("crawl")]))

dag.get_task("crawl.run").retries = 0  # so that one kill turns it red
