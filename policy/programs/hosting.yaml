# Application platforms, static hosts, hosted databases and deployment tools.

programs:
  vercel:
    options: -t= --token= -S= --scope= --cwd= -y --yes --prod --debug
    from: npm
    risks: &vercel
      deploy:
        - deploy|redeploy|promote|rollback|.|./* !status
        - $ !-v
        - --prod !build|ls|list|pull|logs
        - alias set
      cloud_delete:
        - remove|rm
        - project|projects|domains|dns|alias rm|remove
      secret_store_read: env pull
      secret_change: env|secrets add|rm|remove|update
  vc:
    options: -t= --token= -S= --scope= --cwd= -y --yes --prod --debug
    risks: *vercel
  netlify:
    from: npm
    package: netlify-cli
    risks: &netlify
      deploy: deploy
      cloud_delete: sites:delete
      secret_store_read:
        - env:get
        - env:list --plain|--json
      secret_change: env:set|env:unset|env:import
  ntl:
    risks: *netlify
  wrangler:
    options: -e= --env= -c= --config= --command=
    from: npm
    risks:
      deploy:
        - deploy|publish|rollback
        - pages|versions|triggers deploy|publish
      database_drop: d1 execute !--local <wipes_tables>
      secret_change:
        - secret|secret:bulk !list
        - pages|versions secret put|delete|bulk
      token_print: auth token
      cloud_delete: ..delete !--local
  fly, flyctl:
    options: -a= --app= -c= --config= -C=
    risks:
      deploy:
        - deploy|launch !--build-only|--no-deploy
        - scale count|vm|memory
      volume_delete: volumes|volume|vol destroy|delete|rm
      secret_change: secrets set|unset|import
      token_print:
        - auth token
        - tokens create
      cloud_delete:
        - destroy
        - "* destroy|delete|remove|rm"
  heroku:
    options: -a= --app= -r= --remote= -c=
    commands:
      run: {runs: {command: joined, remote: true}}
    risks: &heroku
      database_reset: pg:reset|pg:backups:restore|pg:copy|pg:push
      database_drop: pg:psql|psql <wipes_tables>
      cloud_delete: destroy|*:destroy|*:delete|addons:remove
      deploy: container:push|container:release|rollback|releases:rollback|pipelines:promote|ps:scale|maintenance:on|
        ps:rebuild|builds:create
      token_print: auth:token|authorizations:create
      secret_store_read: config|config:get|config:show|config:export|pg:credentials:url|redis:credentials
      secret_change: config:set|config:unset|pg:credentials:rotate
  dokku:
    options: -a= --app= -r= --remote= -c=
    risks: *heroku
  firebase:
    options: -P= --project=
    from: npm
    package: firebase-tools
    risks:
      deploy: deploy|hosting:channel:deploy|hosting:clone|appdistribution:distribute
      database_drop: firestore:delete|firestore:databases:delete|database:remove|database:set
      secret_store_read: functions:secrets:access|functions:config:get
      secret_change: functions:secrets:set|functions:secrets:destroy
      token_print: login:ci
      cloud_delete: "*:delete|hosting:disable|ext:uninstall"
  supabase:
    from: npm
    risks:
      database_reset: db reset
      volume_delete: stop --no-backup
      storage_delete: storage rm
      deploy:
        - db|config push !--local
        - functions deploy
      secret_store_read: projects api-keys
      secret_change: secrets set|unset
      cloud_delete: projects|functions|branches delete
  render, koyeb, northflank:
    risks:
      deploy:
        - deploys create
        - ..deploy|redeploy !list|get
      cloud_delete: ..delete
  amplify:
    from: npm
    risks: &amplify
      deploy: push|publish|pipeline-deploy
      cloud_delete:
        - delete
        - env remove
  ampx:
    risks: *amplify
  eb, ecs-cli:
    risks:
      deploy: deploy|create|swap
      cloud_delete: terminate|down
      secret_store_read: printenv
  cf:
    risks:
      deploy: push|restage|rollback
      cloud_delete: delete|delete-*
      token_print: oauth-token
      secret_store_read: env|service-key
  kamal, mrsk:
    help: check
    options: -d= -c= -h=
    risks:
      deploy: deploy|redeploy|rollback|setup
      cloud_delete:
        - remove
        - app|accessory|proxy remove|stop
      secret_store_read: secrets print|fetch
  cap, mina, dep, shipit, vapor, envoy:
    help: check
    risks:
      deploy: ..deploy|deploy:rollback|rollback !-n|-T|--plan
  deployctl, caprover, modal, bentoml, gigalixir, clever, shuttle, spin, swa, mike, sanity, hugo, clasp, forge:
    risks: &deployctl
      deploy:
        - deploy
        - cloud deploy
      cloud_delete: app|apps|project|dataset|volume delete|destroy
  truss, nuxthub, encore, porter, aptible, convox, faas-cli, faas, trigger.dev:
    risks: *deployctl
  convex, docusaurus:
    help: check
    from: npm
    risks: *deployctl
  hexo:
    help: check
    risks: *deployctl
  fastly:
    risks:
      deploy: compute publish|deploy
      cloud_delete: service delete
      token_print: profile token
  shopify:
    risks:
      deploy: theme|app|hydrogen push|publish|deploy|release
      cloud_delete: theme delete
  sf, sfdx:
    risks:
      deploy:
        - project deploy start|quick
        - force:source:deploy
      cloud_delete: org delete
  upsun, platform:
    risks:
      deploy: push|deploy|redeploy
      cloud_delete: "*:delete"
  surge:
    from: npm
    risks:
      cloud_delete: teardown
      token_print: token
      deploy: "!list|whoami|login|logout|teardown|token"
  gh-pages:
    from: npm
    risks:
      deploy: "!-n|--no-push"
  mkdocs:
    risks:
      deploy: gh-deploy
  quarto:
    risks:
      deploy: publish
  pscale, neonctl, neon, turso, xata:
    risks:
      database_drop:
        - database|databases|db|branch|branches|projects|group delete|destroy|reset
        - db shell <wipes_tables>
      deploy: deploy-request deploy
      secret_store_read: connection-string|cs
      token_print:
        - auth token
        - ..tokens|password create
