#!/bin/sh
# Writes random passwords to .env, once: the database keeps those that it first started with.
set -euC
cd "$(dirname "$0")"
mkdir -p logs
umask 077
for name in POSTGRES WEBLODE_WAREHOUSE WEBLODE_AIRFLOW WEBLODE_REDIS ANALYST; do
    echo "${name}_PASSWORD=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')"
done > .env
