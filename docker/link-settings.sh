#!/bin/sh
# link-settings.sh FILE COMMAND...: makes FILE the home's settings, and runs the command.
set -eu
if [ ! -r "$1" ]; then # with the defaults, the lake and the warehouse would start anew, elsewhere
    echo "weblode: docker/settings/weblode.toml cannot be read. Run make-env.sh." >&2
    exit 1
fi
mkdir -p "$WEBLODE_HOME/lists"
ln -sf "$1" "$WEBLODE_HOME/weblode.toml"
shift
exec "$@"
