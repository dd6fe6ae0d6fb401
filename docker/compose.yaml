# The whole platform on one host. docs/cluster.md says how to start it, and what of it has been run.
name: weblode

x-image: &image
  image: weblode
  pull_policy: never
  init: true
  restart: unless-stopped

x-health: &health
  interval: 10s
  timeout: 10s
  retries: 6
  start_period: 3m

x-ready: &ready
  condition: service_healthy

x-passwords: &passwords
  WEBLODE_WAREHOUSE_PASSWORD: ${WEBLODE_WAREHOUSE_PASSWORD:?run make-env.sh}
  WEBLODE_REDIS_PASSWORD: ${WEBLODE_REDIS_PASSWORD:?run make-env.sh}

# The settings' folder is mounted, since a change replaces the file, and a mounted file cannot be replaced.
x-mounts:
  - &home home:/var/lib/weblode
  - &logs ./logs:/var/lib/weblode/logs:ro
  - &settings { type: bind, source: ./settings, target: /mnt/settings, bind: { create_host_path: false } }

x-link-settings: &link-settings [sh, source/docker/link-settings.sh, /mnt/settings/weblode.toml]

services:
  airflow:
    <<: *image
    build: { context: .., dockerfile: docker/Dockerfile } # here alone: two builds of one tag collide
    command: [sh, -c, "weblode grant analyst && exec weblode up"]
    environment:
      <<: *passwords
      WEBLODE_AIRFLOW_PASSWORD: ${WEBLODE_AIRFLOW_PASSWORD:?run make-env.sh}
      AIRFLOW__API__HOST: 0.0.0.0
    entrypoint: *link-settings
    volumes: [*home, *logs, *settings] # its app alone changes the settings
    ports: ["127.0.0.1:8080:8080"]
    stop_grace_period: 1m
    depends_on: { postgres: *ready, datanode: *ready, spark-worker: *ready, redis: *ready }
    healthcheck:
      <<: *health
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8080/api/v2/monitor/health"]

  stream:
    <<: *image
    command: [weblode, stream]
    environment: *passwords
    entrypoint: *link-settings
    volumes: [*home, *logs, { <<: *settings, read_only: true }]
    depends_on: { postgres: *ready, datanode: *ready, kafka: *ready, redis: *ready }
    healthcheck:
      <<: *health
      test: [CMD, pgrep, --exact, java]

  service:
    <<: *image
    command: [weblode, serve, --host, 0.0.0.0]
    environment:
      <<: *passwords
      # Only this host can connect, and its proxy arrives from a gateway in one of Docker's default address pools.
      FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-172.16.0.0/12,192.168.0.0/16}
    entrypoint: *link-settings
    volumes: [*home, *logs, { <<: *settings, read_only: true }]
    ports: ["127.0.0.1:8090:8090"]
    depends_on: { postgres: *ready, datanode: *ready, kafka: *ready, redis: *ready }
    healthcheck:
      <<: *health
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8090/health"]

  spark-master:
    <<: *image
    command: [spark-class, org.apache.spark.deploy.master.Master, --host, spark-master, --webui-port, "8081"]
    environment: { SPARK_DAEMON_JAVA_OPTS: -Dspark.master.rest.enabled=false }
    healthcheck:
      <<: *health
      test: [CMD, curl, --fail, --silent, "http://spark-master:8081/json/"]

  spark-worker:
    <<: *image
    command:
      [spark-class, org.apache.spark.deploy.worker.Worker, --cores, "2", --memory, 4g, --webui-port, "8081",
       --work-dir, /tmp/spark-work, "spark://spark-master:7077"]
    environment: { SPARK_WORKER_OPTS: -Dspark.worker.cleanup.enabled=true -Dspark.worker.cleanup.appDataTtl=86400 }
    deploy: { replicas: 2 }
    depends_on: { spark-master: *ready }
    healthcheck:
      <<: *health
      test: [CMD-SHELL, "curl --fail --silent http://$$(hostname):8081/json/"]

  namenode:
    <<: *image
    command: [sh, source/docker/hadoop/start.sh, namenode]
    volumes: ["namenode:/var/lib/hdfs"]
    healthcheck:
      <<: *health
      test: [CMD, curl, --fail, --silent, "http://namenode:9870/webhdfs/v1/?op=GETFILESTATUS"]

  datanode:
    <<: *image
    command: [sh, source/docker/hadoop/start.sh, datanode]
    volumes: ["datanode:/var/lib/hdfs"]
    depends_on: { namenode: *ready }
    healthcheck:
      <<: *health
      test:
        - CMD-SHELL
        - >-
          curl --silent 'http://namenode:9870/jmx?qry=Hadoop:service=NameNode,name=FSNamesystemState'
          | grep --quiet '"NumLiveDataNodes" : [1-9]'

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run make-env.sh}
      WEBLODE_WAREHOUSE_PASSWORD: ${WEBLODE_WAREHOUSE_PASSWORD:?run make-env.sh}
      WEBLODE_AIRFLOW_PASSWORD: ${WEBLODE_AIRFLOW_PASSWORD:?run make-env.sh}
      ANALYST_PASSWORD: ${ANALYST_PASSWORD:?run make-env.sh}
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./roles.sql:/docker-entrypoint-initdb.d/roles.sql:ro
    ports: ["127.0.0.1:5432:5432"]
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --host, 127.0.0.1] # the server that runs roles.sql does not listen there

  redis:
    image: redis:7
    restart: unless-stopped
    user: redis
    command: # the password goes in on standard input, so it is on no command line
      - sh
      - -c
      - |
        exec redis-server - <<END
        appendonly yes
        requirepass $$REDISCLI_AUTH
        END
    environment:
      REDISCLI_AUTH: ${WEBLODE_REDIS_PASSWORD:?run make-env.sh}
    volumes: ["redis:/data"]
    healthcheck:
      <<: *health
      test: [CMD-SHELL, "redis-cli ping | grep --quiet PONG"]

  kafka:
    image: apache/kafka:4.1.0
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      <<: *health
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:9092", --list]

# The network's name ends each container's host name, and Spark and Hadoop refuse a `_` there, as in weblode_default.
networks: { default: { name: weblode } }

volumes: { home: {}, namenode: {}, datanode: {}, postgres: {}, redis: {}, kafka: {} }
