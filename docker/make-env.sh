#!/bin/sh
# Makes what the containers mount, and their passwords. What is already there stays.
set -euC
cd "$(dirname "$0")"

# You and the containers' user both write the settings. This folder keeps every other account from them.
chmod go= .
mkdir -p logs settings
chmod 777 settings
[ -e settings/weblode.toml ] || install -m 666 weblode.toml settings/

[ ! -e .env ] || exit 0 # the database keeps the passwords that it first started with
umask 077
for name in POSTGRES WEBLODE_WAREHOUSE WEBLODE_AIRFLOW WEBLODE_REDIS ANALYST; do
    echo "${name}_PASSWORD=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')"
done > .env
