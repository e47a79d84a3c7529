//! Web frameworks' task runners, ORMs and migration tools.

use super::{long_options, options};
use crate::risk::pattern::ParsedCommand;
use crate::risk::query::wipes_tables;

tools! {
    "rails" | "rake" => {
        "..db:drop|db:drop:*|db:reset|db:reset:*|db:purge|db:purge:*|db:migrate:reset|db:schema:load|\
            db:structure:load|db:truncate_all|db:seed:replant !-n|-T|-D|--tasks|-e=test \
            !RAILS_ENV=test" => DATABASE_RESET,
        "db:migrate ..VERSION=0" => DATABASE_RESET,
        "credentials:show|credentials:fetch|secrets:show|encrypted:show" => SECRET_READ,
        "credentials:edit" => SECRET_CHANGE,
        "..release|release[*|release:* !-n|-T|-D|--tasks" => RELEASE,
    }
    "manage.py" | "django-admin" | "django" => {
        "flush|reset_db|reset_schema" => DATABASE_RESET,
        "migrate * zero !--plan" => DATABASE_RESET,
    }
    "artisan" | "console" => {
        "migrate:fresh|migrate:refresh|migrate:reset|db:wipe|doctrine:database:drop|d:d:d" => DATABASE_RESET,
        "doctrine:schema:drop -f|--force" => DATABASE_RESET,
        "doctrine:fixtures:load !--append" => DATABASE_RESET,
        "key:generate|passport:keys --force" => SECRET_CHANGE,
        "secrets:reveal|secrets:decrypt-to-local|env:decrypt" => SECRET_READ,
        "secrets:list -r|--reveal" => SECRET_READ,
    }
    // The script's name is a spelling of the tool. Its text is not read.
    "python" | "python2" | "python3" | "php" | "ruby"
    | "node": options("-c= -m= -e= -r= -d= -W= -X=").options_first() => {
        "*manage.py|*artisan|*bin/console|*bin/rails|*bin/rake|ace" if script_resets => DATABASE_RESET,
        "*setup.py ..upload|register" => PACKAGE_PUBLISH,
    }
    "sail" | "symfony" | "ddev" | "lando" => {
        "artisan|console" if script_resets => DATABASE_RESET,
        "deploy" => DEPLOY,
    }
    "ace" => { "migration:fresh|migration:refresh|migration:reset|db:wipe|db:truncate" => DATABASE_RESET }
    "mix" => {
        "ecto.drop|ecto.reset|ash.reset" => DATABASE_RESET,
        "do ..ecto.drop*|ecto.reset*" => DATABASE_RESET,
        "ecto.rollback --all" => DATABASE_RESET,
        "hex.publish" => PACKAGE_PUBLISH,
        "hex.retire" => PACKAGE_WITHDRAW,
        "hex.owner add|remove|transfer" => PACKAGE_WITHDRAW,
    }
    "prisma" => {
        "migrate reset" => DATABASE_RESET,
        "db push --force-reset|--accept-data-loss" => DATABASE_RESET,
        "db execute" if wipes_tables => DATABASE_DROP,
    }
    "drizzle-kit" => { "push|push:* --force" => DATABASE_RESET }
    "typeorm" | "typeorm-ts-node-commonjs" | "typeorm-ts-node-esm" | "mikro-orm" => {
        "schema:drop|schema:fresh|migration:fresh !--dump" => DATABASE_RESET,
        "query" if wipes_tables => DATABASE_DROP,
    }
    "sequelize" | "sequelize-cli" => { "db:drop|db:migrate:undo:all|db:seed:undo:all" => DATABASE_RESET }
    "knex" => { "migrate:rollback --all" => DATABASE_RESET }
    "alembic" | "flask" => { "..downgrade base !--sql" => DATABASE_RESET }
    "flyway": long_options("") => { "..clean" => DATABASE_RESET }
    "sqitch" => { "revert|rebase" => DATABASE_RESET }
    "hasura" => { "migrate apply --down" => DATABASE_RESET, "deploy" => DEPLOY }
    "edgedb" | "gel" => { "database|branch|instance wipe|drop|destroy" => DATABASE_RESET }
    "yoyo" => { "rollback --all" => DATABASE_RESET }
    "liquibase" => { "dropAll|drop-all" => DATABASE_RESET }
    "sqlx" | "diesel" | "dotnet-ef" => { "database|db drop|reset" => DATABASE_RESET }
    "sea-orm-cli" => { "migrate fresh|refresh|reset" => DATABASE_RESET }
    "dbmate" | "goose" | "soda" | "db-migrate" | "graphile-migrate": long_options("") => {
        "..drop|reset|db:drop" => DATABASE_RESET,
    }
    "migrate": long_options("-path= -database= -source=") => {
        "drop" => DATABASE_RESET,
        "down $" => DATABASE_RESET,
    }
    "atlas" => {
        "schema clean" => DATABASE_RESET,
        "clusters|cluster|projects|deployments delete|rm" => CLOUD_DELETE,
    }
    "hanami" | "buffalo" | "wp" | "loco" | "amber" => {
        "db|pop drop|reset|clean" => DATABASE_RESET,
        "site empty" => DATABASE_RESET,
        "db query" if wipes_tables => DATABASE_DROP,
    }
    "drush" => { "sql-drop|sql:drop|site-install|site:install|si" => DATABASE_RESET }
    "meteor" => { "reset" => DATABASE_RESET, "deploy" => DEPLOY, "publish" => PACKAGE_PUBLISH }
    "airflow" => { "db reset|clean" => DATABASE_RESET }
    "celery": options("-A= --app= -b=") => { "purge" => STORE_FLUSH }
}

/// Whether the framework script that an interpreter is given would reset a database if run directly.
fn script_resets(command: &ParsedCommand) -> bool {
    let Some(script) = command.args.operands.first() else {
        return false;
    };
    let mut words = command.invocation.args.iter();
    words.find(|word| std::ptr::eq(*word, *script));
    let program = script.text.rsplit('/').next().unwrap_or_default();
    let inner = crate::word::Invocation {
        program,
        args: words.as_slice(),
        ..command.invocation
    };
    crate::risk::of_command(&inner).contains(&&crate::risk::shapes::DATABASE_RESET)
}
