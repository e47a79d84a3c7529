# Infrastructure as code, and configuration management.

programs:
  terraform, tofu:
    style: [unbundled]
    options: -var= -var-file= -target=
    commands:
      version: {safe: -json}
      validate: {check: -no-color -json}
      fmt: {check: -check -diff -recursive, paths: {use: edit, when: "!-check"}}
    risks: &terraform
      infrastructure_destroy:
        - destroy|destroy-all|down|force-unlock|taint
        - apply -destroy
        - run-all|run|stack|all ..destroy|down
        - state rm|push
        - workspace delete
      infrastructure_apply:
        - apply|apply-all|up
        - run-all|run|stack|all ..apply|up
      secret_store_read:
        - state pull
        - output <names_a_secret>
  terragrunt, terraspace:
    help: check
    style: [unbundled]
    options: -var= -var-file= -target=
    risks: *terraform
  pulumi:
    options: -s= --stack= -C= --cwd= -m=
    risks:
      infrastructure_destroy:
        - destroy|down|dn
        - stack|state rm|delete
      infrastructure_apply: up|update|watch
      secret_store_read:
        - --show-secrets
        - env open
        - config get <names_a_secret>
  cdk:
    options: -a= --app= -c= --context= --profile=
    from: npm
    package: aws-cdk
    risks: &cdk
      infrastructure_destroy: destroy
      infrastructure_apply: deploy|apply|bootstrap|watch|rollback !--show-template|--no-execute
  cdktf:
    options: -a= --app= -c= --context= --profile=
    from: npm
    risks: *cdk
  cdktf-cli:
    options: -a= --app= -c= --context= --profile=
    risks: *cdk
  sam, chalice, rain:
    risks:
      infrastructure_destroy: delete|rm
      infrastructure_apply: deploy|sync !--no-execute-changeset
      package_publish: publish
  serverless, sls, sst:
    help: check
    from: npm
    risks: &serverless
      infrastructure_destroy: remove|destroy
      deploy: deploy|rollback !list
      secret_store_read: secret|secrets list|get
      secret_change: secret|secrets set|remove|load
  arc:
    risks: *serverless
  azd:
    risks:
      infrastructure_destroy: down
      infrastructure_apply: up|deploy|provision !--preview
      token_print: auth token
  zappa:
    risks:
      infrastructure_destroy: undeploy
      deploy: deploy|update|rollback
  sceptre, waypoint, bosh:
    risks:
      infrastructure_destroy: delete|destroy|delete-deployment
      infrastructure_apply: launch|up|deploy
  ansible-playbook:
    help: check
    options: -i= -e= -l= -t= -u=
    risks:
      infrastructure_apply: "* !-C|--check|--syntax-check|--list-tasks|--list-hosts|--list-tags"
  ansible:
    help: check
    options: -i= -e= -l= -m= -a= -u=
    risks:
      sudo: -b|--become !-C|--check
  salt, salt-call, salt-ssh:
    risks:
      infrastructure_apply: ..state.apply|state.highstate|state.sls !test=true
  puppet:
    risks:
      infrastructure_apply:
        - apply
        - agent -t|--test
  knife:
    help: check
    risks:
      infrastructure_destroy: node|client|cookbook delete
      infrastructure_apply: bootstrap
  colmena, nixops, morph:
    risks:
      infrastructure_apply: apply|deploy
      infrastructure_destroy: destroy
  dnscontrol:
    risks:
      infrastructure_apply: push
