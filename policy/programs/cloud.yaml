# The cloud providers' own command lines. Their verbs are regular, so most rows cover every service.

programs:
  aws:
    options: --profile= --region= --output= --query= --endpoint-url= --no-cli-pager --debug
    risks:
      storage_delete:
        - s3 rm|rb !help
        - s3 sync --delete
        - s3api delete-bucket|delete-object|delete-objects !help
      database_drop:
        - rds|dynamodb|docdb|neptune|redshift|elasticache delete-db-instance|delete-db-cluster|delete-table|
          delete-cluster|delete-cache-cluster !help
        - athena|rds-data|redshift-data start-query-execution|execute-statement <wipes_tables>
      store_flush: sqs purge-queue !help
      backup_delete: "* delete-*snapshot|delete-backup*|delete-recovery-point !help"
      secret_store_read:
        - secretsmanager get-secret-value|batch-get-secret-value !help
        - ssm get-parameter* --with-decryption
        - apigateway get-api-key* --include-value|--include-values
        - kms decrypt !help
      token_print:
        - configure export-credentials !help
        - configure get <names_a_secret>
        - "* get-login|get-login-password|get-authorization-token|get-token|get-session-token|get-federation-token|
          assume-role*|get-role-credentials|generate-db-auth-token|get-password-data !help"
      secret_change:
        - configure set <names_a_secret>
        - secretsmanager put-secret-value|update-secret|delete-secret|rotate-secret !help
        - ssm put-parameter --overwrite
        - iam *-access-key|create-login-profile|update-login-profile|change-password !help
        - kms schedule-key-deletion|disable-key !help
      access_grant:
        - iam attach-*|detach-*|put-*|add-*|create-*|update-* !help
        - "* authorize-security-group-*|put-bucket-policy|put-bucket-acl !help"
      security_switch: cloudtrail stop-logging !help
      infrastructure_apply:
        - cloudformation deploy|create-stack*|update-stack*|execute-change-set !help !--no-execute-changeset
        - route53 change-resource-record-sets !help
        - "* run-instances|create-cluster|create-db-instance|modify-db-instance|update-cluster-* !help"
      deploy: "* update-function-*|create-function|publish-version|update-alias|update-service|create-service|deploy|
        create-deployment|start-deployment|update-environment|update-distribution|start-instance-refresh !help"
      image_push: ecr|ecr-public put-image|batch-delete-image !help
      package_publish: codeartifact publish-package-version !help
      pull_request_merge: codecommit merge-pull-request-* !help
      cloud_delete: "* delete-*|batch-delete-*|terminate-*|deregister-*|stop-instances|stop-db-*|close-account|
        release-address !help|delete-message*|delete-item|delete-tags"
  gcloud:
    options: --project= --account= --configuration= --format= --filter= --region= --zone= -q --quiet
    risks:
      storage_delete:
        - ..storage rm
        - ..storage rsync --delete-unmatched-destination-objects
      secret_store_read:
        - ..secrets versions access
        - ..kms decrypt
      token_print: ..print-access-token|print-identity-token|print-refresh-token|config-helper|get-key-string
      secret_change:
        - ..secrets ..delete|destroy|disable|add !list|describe
        - ..keys ..create|delete|destroy
        - ..auth ..revoke
        - ..set-password
      access_grant:
        - ..add-iam-policy-binding|remove-iam-policy-binding|set-iam-policy
        - ..firewall-rules create|update
      deploy:
        - ..app|run|functions ..deploy|update|replace|update-traffic|set-traffic|migrate !list|describe|read|tail|call
        - ..deploy ..create|promote|apply|rollback|approve
      infrastructure_apply:
        - ..deployments create|update|apply
        - ..instances|clusters create|create-auto|resize|upgrade|patch
      image_push: ..builds submit -t|--tag
      cloud_delete:
        - ..instances stop|reset
        - ..delete|bulk-delete !config|list|describe|topic|read|tail|call|ssh
  az:
    options: -g= --resource-group= -n= --name= --subscription= -o= --output= --query= --status=
    risks:
      storage_delete: storage ..delete|delete-batch|remove
      secret_store_read:
        - keyvault secret show|download|backup
        - ..keys|credential|appsettings|connection-string list|show
      token_print:
        - ..get-access-token|show-connection-string|list-keys|list-publishing-*|generate-sas
        - acr login -t|--expose-token
      secret_change:
        - keyvault secret|key|certificate set|delete|purge|rotate
        - ..keys|credential reset|renew|regenerate
        - ad sp create-for-rbac
      access_grant: role assignment|definition create|update|delete
      infrastructure_apply:
        - deployment|stack ..create
        - vm|aks|container|webapp create|upgrade|scale
      deploy: webapp|functionapp|containerapp|staticwebapp|spring ..up|deploy|config-zip|swap|update
      image_push: acr build|import !--no-push
      package_publish: artifacts universal publish
      pull_request_merge: repos pr update --status=completed|--auto-complete
      cloud_delete: ..delete|purge|deallocate !config|extension|cache|find
  func:
    risks:
      deploy: azure functionapp publish
  doctl:
    risks:
      deploy:
        - apps create|update|create-deployment
        - serverless deploy
      token_print: auth token
      secret_store_read: databases connection
      cloud_delete: ..delete|rm|del|delete-* !auth
  hcloud, linode-cli, linode, vultr-cli, scw, oci, ibmcloud, openstack, civo, exo, aliyun, yc, upctl:
    risks: &hcloud
      cloud_delete: ..delete|destroy|terminate|rm|remove|rebuild|bulk-delete|*-delete|*-rm|Delete* !config|context|
        plugin|list|describe|show|get
      deploy: bundle deploy
      secret_store_read: secrets|secret get-secret|secret-bundle
      token_print:
        - token issue
        - auth|iam token|oauth-tokens|create-token
  confluent, databricks:
    risks: *hcloud
