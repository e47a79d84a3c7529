# Web frameworks' task runners, ORMs and migration tools.

programs:
  sail, symfony, ddev, lando:
    runs: {only_from: project, remote: true}
    help: check
    risks:
      deploy: deploy
  ace:
    from: project
    risks:
      database_reset: migration:fresh|migration:refresh|migration:reset|db:wipe|db:truncate
  prisma:
    from: npm
    help: check
    risks:
      database_reset:
        - migrate reset
        - db push --force-reset|--accept-data-loss
      database_drop: db execute <wipes_tables>
  drizzle-kit:
    from: npm
    help: check
    risks:
      database_reset: push|push:* --force
  typeorm, mikro-orm:
    from: npm
    help: check
    risks: &typeorm
      database_reset: schema:drop|schema:fresh|migration:fresh !--dump
      database_drop: query <wipes_tables>
  typeorm-ts-node-commonjs, typeorm-ts-node-esm:
    help: check
    risks: *typeorm
  sequelize, sequelize-cli:
    from: npm
    help: check
    risks:
      database_reset: db:drop|db:migrate:undo:all|db:seed:undo:all
  knex:
    from: npm
    help: check
    risks:
      database_reset: migrate:rollback --all
  alembic, flask:
    help: check
    risks:
      database_reset: ..downgrade base !--sql
  flyway:
    style: [unbundled]
    help: check
    risks:
      database_reset: ..clean
  sqitch:
    help: check
    risks:
      database_reset: revert|rebase
  hasura:
    help: check
    risks:
      database_reset: migrate apply --down
      deploy: deploy
  edgedb, gel:
    help: check
    risks:
      database_reset: database|branch|instance wipe|drop|destroy
  yoyo:
    help: check
    risks:
      database_reset: rollback --all
  liquibase:
    help: check
    risks:
      database_reset: dropAll|drop-all
  sqlx, diesel, dotnet-ef:
    help: check
    risks:
      database_reset: database|db drop|reset
  sea-orm-cli:
    help: check
    risks:
      database_reset: migrate fresh|refresh|reset
  dbmate, goose, soda, db-migrate, graphile-migrate:
    style: [unbundled]
    help: check
    risks:
      database_reset: ..drop|reset|db:drop
  migrate:
    style: [unbundled]
    options: -path= -database= -source=
    help: check
    risks:
      database_reset:
        - drop
        - down $
  atlas:
    help: check
    risks:
      database_reset: schema clean
      cloud_delete: clusters|cluster|projects|deployments delete|rm
  hanami, buffalo, wp, loco, amber:
    help: check
    risks:
      database_reset:
        - db|pop drop|reset|clean
        - site empty
      database_drop: db query <wipes_tables>
  drush:
    help: check
    risks:
      database_reset: sql-drop|sql:drop|site-install|site:install|si
  meteor:
    help: check
    risks:
      database_reset: reset
      deploy: deploy
      package_publish: publish
  airflow:
    help: check
    risks:
      database_reset: db reset|clean
  celery:
    options: -A= --app= -b=
    help: check
    risks:
      store_flush: purge
