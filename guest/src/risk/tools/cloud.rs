//! The cloud providers' own command lines. Their verbs are regular, so most rows cover every service.

use super::options;
use super::secrets::names_a_secret;
use crate::risk::query::wipes_tables;

tools! {
    "aws": options("--profile= --region= --output= --query= --endpoint-url= --no-cli-pager --debug") => {
        "s3 rm|rb !help" => STORAGE_DELETE,
        "s3 sync --delete" => STORAGE_DELETE,
        "s3api delete-bucket|delete-object|delete-objects !help" => STORAGE_DELETE,
        "rds|dynamodb|docdb|neptune|redshift|elasticache delete-db-instance|delete-db-cluster|delete-table|\
            delete-cluster|delete-cache-cluster !help" => DATABASE_DROP,
        "athena|rds-data|redshift-data start-query-execution|\
            execute-statement" if wipes_tables => DATABASE_DROP,
        "sqs purge-queue !help" => STORE_FLUSH,
        "* delete-*snapshot|delete-backup*|delete-recovery-point !help" => BACKUP_DELETE,
        "secretsmanager get-secret-value|batch-get-secret-value !help" => SECRET_READ,
        "ssm get-parameter* --with-decryption" => SECRET_READ,
        "apigateway get-api-key* --include-value|--include-values" => SECRET_READ,
        "kms decrypt !help" => SECRET_READ,
        "configure export-credentials !help" => TOKEN_PRINT,
        "configure get" if names_a_secret => TOKEN_PRINT,
        "* get-login|get-login-password|get-authorization-token|get-token|get-session-token|\
            get-federation-token|assume-role*|get-role-credentials|generate-db-auth-token|get-password-data \
            !help" => TOKEN_PRINT,
        "configure set" if names_a_secret => SECRET_CHANGE,
        "secretsmanager put-secret-value|update-secret|delete-secret|rotate-secret !help" => SECRET_CHANGE,
        "ssm put-parameter --overwrite" => SECRET_CHANGE,
        "iam *-access-key|create-login-profile|update-login-profile|change-password !help" => SECRET_CHANGE,
        "kms schedule-key-deletion|disable-key !help" => SECRET_CHANGE,
        "iam attach-*|detach-*|put-*|add-*|create-*|update-* !help" => ACCESS_GRANT,
        "* authorize-security-group-*|put-bucket-policy|put-bucket-acl !help" => ACCESS_GRANT,
        "cloudtrail stop-logging !help" => SECURITY_SWITCH,
        "cloudformation deploy|create-stack*|update-stack*|execute-change-set !help \
            !--no-execute-changeset" => INFRASTRUCTURE_APPLY,
        "route53 change-resource-record-sets !help" => INFRASTRUCTURE_APPLY,
        "* run-instances|create-cluster|create-db-instance|modify-db-instance|update-cluster-* \
            !help" => INFRASTRUCTURE_APPLY,
        "* update-function-*|create-function|publish-version|update-alias|update-service|create-service|\
            deploy|create-deployment|start-deployment|update-environment|update-distribution|\
            start-instance-refresh !help" => DEPLOY,
        "ecr|ecr-public put-image|batch-delete-image !help" => IMAGE_PUSH,
        "codeartifact publish-package-version !help" => PACKAGE_PUBLISH,
        "codecommit merge-pull-request-* !help" => PULL_REQUEST_MERGE,
        "* delete-*|batch-delete-*|terminate-*|deregister-*|stop-instances|stop-db-*|close-account|\
            release-address !help|delete-message*|delete-item|delete-tags" => CLOUD_DELETE,
    }
    "gcloud": options("--project= --account= --configuration= --format= --filter= --region= --zone= -q \
        --quiet") => {
        "..storage rm" => STORAGE_DELETE,
        "..storage rsync --delete-unmatched-destination-objects" => STORAGE_DELETE,
        "..secrets versions access" => SECRET_READ,
        "..kms decrypt" => SECRET_READ,
        "..print-access-token|print-identity-token|print-refresh-token|config-helper|\
            get-key-string" => TOKEN_PRINT,
        "..secrets ..delete|destroy|disable|add !list|describe" => SECRET_CHANGE,
        "..keys ..create|delete|destroy" => SECRET_CHANGE,
        "..auth ..revoke" => SECRET_CHANGE,
        "..set-password" => SECRET_CHANGE,
        "..add-iam-policy-binding|remove-iam-policy-binding|set-iam-policy" => ACCESS_GRANT,
        "..firewall-rules create|update" => ACCESS_GRANT,
        "..app|run|functions ..deploy|update|replace|update-traffic|set-traffic|migrate \
            !list|describe|read|tail|call" => DEPLOY,
        "..deploy ..create|promote|apply|rollback|approve" => DEPLOY,
        "..deployments create|update|apply" => INFRASTRUCTURE_APPLY,
        "..instances|clusters create|create-auto|resize|upgrade|patch" => INFRASTRUCTURE_APPLY,
        "..builds submit -t|--tag" => IMAGE_PUSH,
        "..instances stop|reset" => CLOUD_DELETE,
        "..delete|bulk-delete !config|list|describe|topic|read|tail|call|ssh" => CLOUD_DELETE,
    }
    "az": options("-g= --resource-group= -n= --name= --subscription= -o= --output= --query= --status=") => {
        "storage ..delete|delete-batch|remove" => STORAGE_DELETE,
        "keyvault secret show|download|backup" => SECRET_READ,
        "..keys|credential|appsettings|connection-string list|show" => SECRET_READ,
        "..get-access-token|show-connection-string|list-keys|list-publishing-*|generate-sas" => TOKEN_PRINT,
        "acr login -t|--expose-token" => TOKEN_PRINT,
        "keyvault secret|key|certificate set|delete|purge|rotate" => SECRET_CHANGE,
        "..keys|credential reset|renew|regenerate" => SECRET_CHANGE,
        "ad sp create-for-rbac" => SECRET_CHANGE,
        "role assignment|definition create|update|delete" => ACCESS_GRANT,
        "deployment|stack ..create" => INFRASTRUCTURE_APPLY,
        "vm|aks|container|webapp create|upgrade|scale" => INFRASTRUCTURE_APPLY,
        "webapp|functionapp|containerapp|staticwebapp|spring ..up|deploy|config-zip|swap|update" => DEPLOY,
        "acr build|import !--no-push" => IMAGE_PUSH,
        "artifacts universal publish" => PACKAGE_PUBLISH,
        "repos pr update --status=completed|--auto-complete" => PULL_REQUEST_MERGE,
        "..delete|purge|deallocate !config|extension|cache|find" => CLOUD_DELETE,
    }
    "func" => { "azure functionapp publish" => DEPLOY }
    "doctl" => {
        "apps create|update|create-deployment" => DEPLOY,
        "serverless deploy" => DEPLOY,
        "auth token" => TOKEN_PRINT,
        "databases connection" => SECRET_READ,
        "..delete|rm|del|delete-* !auth" => CLOUD_DELETE,
    }
    "hcloud" | "linode-cli" | "linode" | "vultr-cli" | "scw" | "oci" | "ibmcloud" | "openstack" | "civo"
    | "exo"
    | "aliyun" | "yc" | "upctl" | "confluent" | "databricks" => {
        "..delete|destroy|terminate|rm|remove|rebuild|bulk-delete|*-delete|*-rm|Delete* \
            !config|context|plugin|list|describe|show|get" => CLOUD_DELETE,
        "bundle deploy" => DEPLOY,
        "secrets|secret get-secret|secret-bundle" => SECRET_READ,
        "token issue" => TOKEN_PRINT,
        "auth|iam token|oauth-tokens|create-token" => TOKEN_PRINT,
    }
}
