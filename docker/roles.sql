-- Run by psql as PostgreSQL's administrator. The passwords come from the environment.
\getenv warehouse WEBLODE_WAREHOUSE_PASSWORD
\getenv airflow WEBLODE_AIRFLOW_PASSWORD
\getenv analyst ANALYST_PASSWORD

CREATE ROLE weblode LOGIN PASSWORD :'warehouse';
CREATE ROLE airflow LOGIN PASSWORD :'airflow';
CREATE ROLE analyst LOGIN PASSWORD :'analyst';
CREATE DATABASE weblode OWNER weblode;
CREATE DATABASE airflow OWNER airflow;
REVOKE ALL ON DATABASE weblode, airflow FROM PUBLIC;
GRANT CONNECT ON DATABASE weblode TO analyst;
