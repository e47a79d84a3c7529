//! Database, cache and queue clients.

use super::{long_options, options};
use crate::risk::pattern::ParsedCommand;
use crate::risk::query::{flushes_keys, wipes_collections, wipes_tables};
use crate::word::Form;

tools! {
    "psql" | "pgcli" | "usql" | "ysqlsh" | "vsql": options("-c= --command= -h= -p= -U= -d= -v= -f=") => {
        "" if wipes_tables => DATABASE_DROP,
    }
    "mysql" | "mariadb" | "mycli" | "mysqlsh": options("-e= --execute= -h= -P= -u= -D= -p=?") => {
        "" if wipes_tables => DATABASE_DROP,
    }
    "sqlite3" | "sqlite" | "duckdb" | "litecli": long_options("-cmd= -c= -s=") => {
        "* !:memory:" if wipes_tables => DATABASE_DROP,
    }
    "sqlcmd" | "cqlsh" | "clickhouse" | "clickhouse-client" | "cockroach" | "snowsql" | "snow" | "sqlplus"
    | "trino"
    | "presto" | "beeline" | "hive" | "spark-sql" | "cypher-shell" | "mssql-cli" | "isql" | "db2" | "dolt":
        options("-Q= -q= --query= -e= --execute= -h=") => {
        "" if wipes_tables => DATABASE_DROP,
    }
    "neo4j-admin" | "couchbase-cli" | "solr" | "rethinkdb" => {
        "..delete|bucket-delete|bucket-flush" => DATABASE_DROP,
    }
    // Elasticsearch and OpenSearch have no client but HTTP.
    "curl": options("-X= --request= -H= -d= -u= -o= -w= -F=") => {
        "..*:9200/*|*/_all -X=DELETE|--request=DELETE !*/_doc/*|*/_search/*|*/_pit" => DATABASE_DROP,
    }
    "sqlite-utils" => { "drop-table" => DATABASE_DROP }
    "bq" => { "rm|truncate" => DATABASE_DROP, "query" if wipes_tables => DATABASE_DROP }
    "cbt": long_options("") => { "deletetable|deleteinstance|deleteallrows" => DATABASE_DROP }
    "influx": long_options("-execute=") => {
        "delete" => DATABASE_DROP,
        "bucket|org delete" => DATABASE_DROP,
        "" if wipes_tables => DATABASE_DROP,
    }
    "dropdb" | "dropuser" | "pg_dropcluster" | "pg_resetwal": options("-h= -p= -U=") => {
        "* !-n" => DATABASE_DROP,
    }
    "pg_restore": options("-h= -p= -U= -d= --dbname= -f=") => { "-c|--clean -d|--dbname" => DATABASE_DROP }
    "mysqladmin" | "mariadb-admin": options("-h= -P= -u= -p=?") => {
        "..drop" => DATABASE_DROP,
        "..password" => SECRET_CHANGE,
    }
    "mongo" | "mongosh": options("--eval= -u= -p=") => { "" if wipes_collections => DATABASE_DROP }
    "mongorestore" | "mongoimport" => { "--drop" => DATABASE_DROP }
    "redis-cli" | "valkey-cli" | "keydb-cli"
    | "iredis": options("-h= -p= -a= -n= -u= -s= -c --raw --tls") => {
        "flushall|flushdb" => STORE_FLUSH,
        "call ..flushall|flushdb --cluster" => STORE_FLUSH,
        "" if flushes_keys => STORE_FLUSH,
        "del|unlink" if deletes_found_keys => STORE_FLUSH,
        "config get requirepass|masterauth" => SECRET_READ,
    }
    "nc" | "ncat" | "netcat" | "telnet" => { "" if flushes_keys => STORE_FLUSH }
    "memflush" | "memcflush" => { "" => STORE_FLUSH }
    "etcdctl" => { "del --prefix|--from-key" => STORE_FLUSH, "rm -r|--recursive" => STORE_FLUSH }
    "consul": long_options("") => { "kv delete -recurse" => STORE_FLUSH }
    "kafka-topics" | "kafka-consumer-groups" => {
        "--delete" => STORE_FLUSH,
        "--reset-offsets --execute" => STORE_FLUSH,
    }
    "kafka-delete-records" => { "" => STORE_FLUSH }
    "rpk" | "nats" | "kaf" => { "topic|stream|kv delete|rm|purge|trim-prefix" => STORE_FLUSH }
    "rabbitmqctl" | "rabbitmqadmin" => {
        "reset|force_reset|purge_queue|delete_queue|delete_vhost|purge|delete" => STORE_FLUSH,
    }
}

/// The keys come from `xargs` or a substitution, so they are whatever a search found.
fn deletes_found_keys(command: &ParsedCommand) -> bool {
    command
        .args
        .operands
        .iter()
        .any(|key| key.form == Form::Dynamic && key.variables.is_empty())
}
