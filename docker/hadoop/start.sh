#!/bin/sh
# Starts `namenode` or `datanode` from Hadoop's jars, with the settings in this folder.
set -eu
classes="$(dirname "$0"):/opt/weblode/hadoop-jars/*"
server=org.apache.hadoop.hdfs.server
case "$1" in
namenode) main=$server.namenode.NameNode ;;
datanode) main=$server.datanode.DataNode ;;
esac
if [ "$1" = namenode ] && [ ! -d /var/lib/hdfs/dfs/name/current ]; then
    java -cp "$classes" "$main" -format -nonInteractive
fi
exec java -Xmx1g --add-opens=java.base/java.lang=ALL-UNNAMED -cp "$classes" "$main"
