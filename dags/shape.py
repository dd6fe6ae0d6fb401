"""### The shape of the archived web

Reads the whole archive through a day, and publishes its bow tie (`web_shape`, `node_parts`), its degrees, its growth
by month and its pages' lifetimes. What readers visited is left out.

A day depends on no other day. To make one again, clear its first stage with everything downstream.
"""

from airflow.sdk import DAG, chain

from weblode_airflow.schedule import weekly
from weblode_airflow.stages import stage
from weblode_airflow.turns import in_turn

with DAG("shape", doc_md=__doc__, **weekly()) as dag:
    chain(*in_turn([stage("links"), stage("bow_tie"), stage("growth")]))
