//! Infrastructure as code, and configuration management.

use super::{long_options, options};

tools! {
    "terraform" | "tofu" | "terragrunt" | "terraspace": long_options("-var= -var-file= -target=") => {
        "destroy|destroy-all|down|force-unlock|taint" => INFRASTRUCTURE_DESTROY,
        "apply -destroy" => INFRASTRUCTURE_DESTROY,
        "run-all|run|stack|all ..destroy|down" => INFRASTRUCTURE_DESTROY,
        "state rm|push" => INFRASTRUCTURE_DESTROY,
        "workspace delete" => INFRASTRUCTURE_DESTROY,
        "apply|apply-all|up" => INFRASTRUCTURE_APPLY,
        "run-all|run|stack|all ..apply|up" => INFRASTRUCTURE_APPLY,
        "state pull" => SECRET_READ,
        "output" if super::secrets::names_a_secret => SECRET_READ,
    }
    "pulumi": options("-s= --stack= -C= --cwd= -m=") => {
        "destroy|down|dn " => INFRASTRUCTURE_DESTROY,
        "stack|state rm|delete" => INFRASTRUCTURE_DESTROY,
        "up|update|watch" => INFRASTRUCTURE_APPLY,
        "--show-secrets" => SECRET_READ,
        "env open" => SECRET_READ,
        "config get" if super::secrets::names_a_secret => SECRET_READ,
    }
    "cdk" | "aws-cdk" | "cdktf" | "cdktf-cli": options("-a= --app= -c= --context= --profile=") => {
        "destroy" => INFRASTRUCTURE_DESTROY,
        "deploy|apply|bootstrap|watch|rollback !--show-template|--no-execute" => INFRASTRUCTURE_APPLY,
    }
    "sam" | "chalice" | "rain" => {
        "delete|rm" => INFRASTRUCTURE_DESTROY,
        "deploy|sync !--no-execute-changeset" => INFRASTRUCTURE_APPLY,
        "publish" => PACKAGE_PUBLISH,
    }
    "serverless" | "sls" | "sst" | "arc" => {
        "remove|destroy" => INFRASTRUCTURE_DESTROY,
        "deploy|rollback !list" => DEPLOY,
        "secret|secrets list|get" => SECRET_READ,
        "secret|secrets set|remove|load" => SECRET_CHANGE,
    }
    "azd" => {
        "down" => INFRASTRUCTURE_DESTROY,
        "up|deploy|provision !--preview" => INFRASTRUCTURE_APPLY,
        "auth token" => TOKEN_PRINT,
    }
    "zappa" => { "undeploy" => INFRASTRUCTURE_DESTROY, "deploy|update|rollback" => DEPLOY }
    "sceptre" | "waypoint" | "bosh" => {
        "delete|destroy|delete-deployment" => INFRASTRUCTURE_DESTROY,
        "launch|up|deploy" => INFRASTRUCTURE_APPLY,
    }
    "ansible-playbook": options("-i= -e= -l= -t= -u=") => {
        "* !-C|--check|--syntax-check|--list-tasks|--list-hosts|--list-tags" => INFRASTRUCTURE_APPLY,
    }
    "ansible": options("-i= -e= -l= -m= -a= -u=") => { "-b|--become !-C|--check" => SUDO }
    "salt" | "salt-call" | "salt-ssh" => {
        "..state.apply|state.highstate|state.sls !test=true" => INFRASTRUCTURE_APPLY,
    }
    "puppet" => { "apply" => INFRASTRUCTURE_APPLY, "agent -t|--test" => INFRASTRUCTURE_APPLY }
    "knife" => {
        "node|client|cookbook delete" => INFRASTRUCTURE_DESTROY,
        "bootstrap" => INFRASTRUCTURE_APPLY,
    }
    "colmena" | "nixops" | "morph" => {
        "apply|deploy" => INFRASTRUCTURE_APPLY,
        "destroy" => INFRASTRUCTURE_DESTROY,
    }
    "dnscontrol" => { "push" => INFRASTRUCTURE_APPLY }
}
