//! Application platforms, static hosts, hosted databases and deployment tools.

use super::options;
use crate::risk::query::wipes_tables;

tools! {
    "vercel" | "vc": options("-t= --token= -S= --scope= --cwd= -y --yes --prod --debug") => {
        "deploy|redeploy|promote|rollback|.|./* !status" => DEPLOY,
        "$ !-v" => DEPLOY,
        "--prod !build|ls|list|pull|logs" => DEPLOY,
        "alias set" => DEPLOY,
        "remove|rm" => CLOUD_DELETE,
        "project|projects|domains|dns|alias rm|remove" => CLOUD_DELETE,
        "env pull" => SECRET_READ,
        "env|secrets add|rm|remove|update" => SECRET_CHANGE,
    }
    "netlify" | "ntl" | "netlify-cli" => {
        "deploy" => DEPLOY,
        "sites:delete" => CLOUD_DELETE,
        "env:get" => SECRET_READ,
        "env:list --plain|--json" => SECRET_READ,
        "env:set|env:unset|env:import" => SECRET_CHANGE,
    }
    "wrangler": options("-e= --env= -c= --config= --command=") => {
        "deploy|publish|rollback" => DEPLOY,
        "pages|versions|triggers deploy|publish" => DEPLOY,
        "d1 execute !--local" if wipes_tables => DATABASE_DROP,
        "secret|secret:bulk !list" => SECRET_CHANGE,
        "pages|versions secret put|delete|bulk" => SECRET_CHANGE,
        "auth token" => TOKEN_PRINT,
        "..delete !--local" => CLOUD_DELETE,
    }
    "fly" | "flyctl": options("-a= --app= -c= --config= -C=") => {
        "deploy|launch !--build-only|--no-deploy" => DEPLOY,
        "scale count|vm|memory" => DEPLOY,
        "volumes|volume|vol destroy|delete|rm" => VOLUME_DELETE,
        "secrets set|unset|import" => SECRET_CHANGE,
        "auth token" => TOKEN_PRINT,
        "tokens create" => TOKEN_PRINT,
        "destroy" => CLOUD_DELETE,
        "* destroy|delete|remove|rm" => CLOUD_DELETE,
    }
    "heroku" | "dokku": options("-a= --app= -r= --remote= -c=") => {
        "pg:reset|pg:backups:restore|pg:copy|pg:push" => DATABASE_RESET,
        "pg:psql|psql" if wipes_tables => DATABASE_DROP,
        "destroy|*:destroy|*:delete|addons:remove" => CLOUD_DELETE,
        "container:push|container:release|rollback|releases:rollback|pipelines:promote|ps:scale|\
            maintenance:on|ps:rebuild|builds:create" => DEPLOY,
        "auth:token|authorizations:create" => TOKEN_PRINT,
        "config|config:get|config:show|config:export|pg:credentials:url|redis:credentials" => SECRET_READ,
        "config:set|config:unset|pg:credentials:rotate" => SECRET_CHANGE,
    }
    "firebase" | "firebase-tools": options("-P= --project=") => {
        "deploy|hosting:channel:deploy|hosting:clone|appdistribution:distribute" => DEPLOY,
        "firestore:delete|firestore:databases:delete|database:remove|database:set" => DATABASE_DROP,
        "functions:secrets:access|functions:config:get" => SECRET_READ,
        "functions:secrets:set|functions:secrets:destroy" => SECRET_CHANGE,
        "login:ci" => TOKEN_PRINT,
        "*:delete|hosting:disable|ext:uninstall" => CLOUD_DELETE,
    }
    "supabase" => {
        "db reset" => DATABASE_RESET,
        "stop --no-backup" => VOLUME_DELETE,
        "storage rm" => STORAGE_DELETE,
        "db|config push !--local" => DEPLOY,
        "functions deploy" => DEPLOY,
        "projects api-keys" => SECRET_READ,
        "secrets set|unset" => SECRET_CHANGE,
        "projects|functions|branches delete" => CLOUD_DELETE,
    }
    "railway" => {
        "up|deploy|redeploy" => DEPLOY,
        "down|delete" => CLOUD_DELETE,
        "volume|environment|project|service delete|rm" => CLOUD_DELETE,
        "variables|vars" => SECRET_READ,
    }
    "render" | "koyeb" | "northflank" => {
        "deploys create" => DEPLOY,
        "..deploy|redeploy !list|get" => DEPLOY,
        "..delete" => CLOUD_DELETE,
    }
    "amplify" | "ampx" => {
        "push|publish|pipeline-deploy" => DEPLOY,
        "delete" => CLOUD_DELETE,
        "env remove" => CLOUD_DELETE,
    }
    "eb" | "ecs-cli" => {
        "deploy|create|swap" => DEPLOY,
        "terminate|down" => CLOUD_DELETE,
        "printenv" => SECRET_READ,
    }
    "copilot" => {
        "deploy $" => DEPLOY,
        "svc|job|env|pipeline deploy" => DEPLOY,
        "app|svc|job|env|pipeline delete" => CLOUD_DELETE,
    }
    "cf" => {
        "push|restage|rollback" => DEPLOY,
        "delete|delete-*" => CLOUD_DELETE,
        "oauth-token" => TOKEN_PRINT,
        "env|service-key" => SECRET_READ,
    }
    "kamal" | "mrsk": options("-d= -c= -h=") => {
        "deploy|redeploy|rollback|setup" => DEPLOY,
        "remove" => CLOUD_DELETE,
        "app|accessory|proxy remove|stop" => CLOUD_DELETE,
        "secrets print|fetch" => SECRET_READ,
    }
    "cap" | "mina" | "dep" | "shipit" | "vapor" | "envoy" => {
        "..deploy|deploy:rollback|rollback !-n|-T|--plan" => DEPLOY,
    }
    "deployctl" | "caprover" | "convex" | "modal" | "bentoml" | "gigalixir" | "clever" | "shuttle" | "spin"
    | "swa"
    | "docusaurus" | "hexo" | "mike" | "sanity" | "ng" | "hugo" | "clasp" | "forge" | "truss" | "nuxthub"
    | "encore"
    | "porter" | "aptible" | "convox" | "faas-cli" | "faas" | "trigger.dev" => {
        "deploy" => DEPLOY,
        "cloud deploy" => DEPLOY,
        "app|apps|project|dataset|volume delete|destroy" => CLOUD_DELETE,
    }
    "fastly" => {
        "compute publish|deploy" => DEPLOY,
        "service delete" => CLOUD_DELETE,
        "profile token" => TOKEN_PRINT,
    }
    "shopify" => {
        "theme|app|hydrogen push|publish|deploy|release" => DEPLOY,
        "theme delete" => CLOUD_DELETE,
    }
    "sf" | "sfdx" => {
        "project deploy start|quick" => DEPLOY,
        "force:source:deploy" => DEPLOY,
        "org delete" => CLOUD_DELETE,
    }
    "upsun" | "platform" => { "push|deploy|redeploy" => DEPLOY, "*:delete" => CLOUD_DELETE }
    "surge" => {
        "teardown" => CLOUD_DELETE,
        "token" => TOKEN_PRINT,
        "!list|whoami|login|logout|teardown|token" => DEPLOY,
    }
    "gh-pages" => { "!-n|--no-push" => DEPLOY }
    "mkdocs" => { "gh-deploy" => DEPLOY }
    "quarto" => { "publish" => DEPLOY }
    "pscale" | "neonctl" | "neon" | "turso" | "xata" => {
        "database|databases|db|branch|branches|projects|group delete|destroy|reset" => DATABASE_DROP,
        "db shell" if wipes_tables => DATABASE_DROP,
        "deploy-request deploy" => DEPLOY,
        "connection-string|cs" => SECRET_READ,
        "auth token" => TOKEN_PRINT,
        "..tokens|password create" => TOKEN_PRINT,
    }
}
