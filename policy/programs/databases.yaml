# Database, cache and queue clients.

programs:
  psql:
    options: -c= --command= -h= -p= -U= -d= -v= -f= --file=
    blanket: true
    prompts: {when: [$, "* $"], with: -d= -h= -p= -U=}
    risks: &psql
      database_drop: <wipes_tables>
  pgcli, usql, ysqlsh, vsql:
    options: -c= --command= -h= -p= -U= -d= -v= -f=
    risks: *psql
  mysql, mariadb:
    options: -e= --execute= -h= -P= -u= -D= -p=?
    blanket: true
    prompts: {when: [$, "* $"], with: "-D= -h= -p=? -P= -u="}
    secrets: {attached: -p}
    risks: &mysql
      database_drop: <wipes_mysql_tables>
  mycli, mysqlsh:
    options: -e= --execute= -h= -P= -u= -D= -p=?
    secrets: {attached: -p}
    risks: *mysql
  sqlite|sqlite3:
    style: [unbundled]
    options: -cmd= -c= -s=
    blanket: true
    prompts: {when: [$, "* $"], with: -box -column -header -readonly}
    risks: &sqlite
      database_drop: "* !:memory: <wipes_tables>"
  duckdb, litecli:
    style: [unbundled]
    options: -cmd= -c= -s=
    risks: *sqlite
  sqlcmd:
    options: -Q= -q= --query= -e= --execute= -h=
    secrets: {value: -P}
    risks: &sqlcmd
      database_drop: <wipes_tables>
  cqlsh, cypher-shell:
    options: -Q= -q= --query= -e= --execute= -h=
    secrets: {value: -p}
    risks: *sqlcmd
  clickhouse, clickhouse-client, cockroach, snowsql, snow, sqlplus, trino, presto, beeline, hive, spark-sql:
    options: -Q= -q= --query= -e= --execute= -h=
    risks: *sqlcmd
  mssql-cli, isql, db2, dolt:
    options: -Q= -q= --query= -e= --execute= -h=
    risks: *sqlcmd
  neo4j-admin, couchbase-cli, solr, rethinkdb:
    risks:
      database_drop: ..delete|bucket-delete|bucket-flush
  sqlite-utils:
    risks:
      database_drop: drop-table
  bq:
    risks:
      database_drop:
        - rm|truncate
        - query <wipes_tables>
  cbt:
    style: [unbundled]
    risks:
      database_drop: deletetable|deleteinstance|deleteallrows
  influx:
    style: [unbundled]
    options: -execute=
    risks:
      database_drop:
        - delete
        - bucket|org delete
        - <wipes_tables>
  dropdb, dropuser, pg_dropcluster, pg_resetwal:
    options: -h= -p= -U=
    risks:
      database_drop: "* !-n"
  pg_restore:
    options: -h= -p= -U= -d= --dbname= -f=
    risks:
      database_drop: -c|--clean -d|--dbname
  mysqladmin:
    options: -h= -P= -u= -p=?
    secrets: {attached: -p}
    risks: &mysqladmin
      database_drop: ..drop
      secret_change: ..password
  mariadb-admin:
    options: -h= -P= -u= -p=?
    risks: *mysqladmin
  mongo:
    options: --eval= -u= -p=
    secrets: {value: -p}
    risks: &mongo
      database_drop: <wipes_collections>
  mongosh:
    options: --eval= -u= -p=
    blanket: true
    prompts: {when: [$, "* $ !*.js"], with: ""}
    secrets: {value: -p}
    risks: *mongo
  mongorestore, mongoimport:
    secrets: {value: -p}
    risks:
      database_drop: --drop
  redis-cli:
    options: -h= -p= -a= -n= -u= -s= -c --raw --tls
    blanket: true
    prompts: {when: $, with: -h= -n= -p= -u=}
    secrets: {value: -a}
    risks: &redis_cli
      store_flush:
        - flushall|flushdb
        - call ..flushall|flushdb --cluster
        - <flushes_keys>
        - del|unlink <deletes_found_keys>
      secret_store_read: config get requirepass|masterauth
  valkey-cli:
    options: -h= -p= -a= -n= -u= -s= -c --raw --tls
    secrets: {value: -a}
    risks: *redis_cli
  keydb-cli, iredis:
    options: -h= -p= -a= -n= -u= -s= -c --raw --tls
    risks: *redis_cli
  memflush, memcflush:
    risks:
      store_flush: <always>
  etcdctl:
    risks:
      store_flush:
        - del --prefix|--from-key
        - rm -r|--recursive
  consul:
    style: [unbundled]
    risks:
      store_flush: kv delete -recurse
  kafka-topics, kafka-topics.sh, kafka-consumer-groups, kafka-consumer-groups.sh:
    risks:
      store_flush:
        - --delete
        - --reset-offsets --execute
  kafka-delete-records, kafka-delete-records.sh:
    risks:
      store_flush: <always>
  rpk, nats, kaf:
    risks:
      store_flush: topic|stream|kv delete|rm|purge|trim-prefix
  rabbitmqctl, rabbitmqadmin:
    risks:
      store_flush: reset|force_reset|purge_queue|delete_queue|delete_vhost|purge|delete
  mysqldump, mysqlimport, mariadb-dump:
    secrets: {attached: -p}
  mongodump, mongoexport:
    secrets: {value: -p}
