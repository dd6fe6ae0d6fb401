<configuration>
  <property><name>dfs.replication</name><value>1</value></property>
  <property><name>dfs.datanode.hostname</name><value>datanode</value></property>
  <property><name>dfs.namenode.datanode.registration.ip-hostname-check</name><value>false</value></property>
</configuration>
