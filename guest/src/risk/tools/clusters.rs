//! Containers, image registries, clusters and virtual machines.

use super::{long_options, options};

tools! {
    "docker" | "podman" | "nerdctl"
    | "finch": options("-H= --host= --context= --config= --log-level= -o= --output= --volume= --mount= \
        --pid= --cap-add= --project-name= --profile= --env-file= -e= --name=") => {
        "push" => IMAGE_PUSH,
        "image|manifest|compose|plugin push" => IMAGE_PUSH,
        "build|buildx|builder|compose|image --push|-o=*type=registry*|--output=*type=registry*|\
            -o=*push=true*|--output=*push=true* !--print" => IMAGE_PUSH,
        "buildx imagetools create" => IMAGE_PUSH,
        "volume rm|remove|prune" => VOLUME_DELETE,
        "system prune --volumes" => VOLUME_DELETE,
        "system|machine reset" => VOLUME_DELETE,
        "compose down|rm -v|--volumes" => VOLUME_DELETE,
        "stack deploy|up" => CLUSTER_CHANGE,
        "service create|update|scale|rollback" => CLUSTER_CHANGE,
        "stack|service|node rm|remove|down" => CLUSTER_DELETE,
        "swarm leave" => CLUSTER_DELETE,
        "swarm join-token|unlock-key" => TOKEN_PRINT,
        "secret rm|remove" => SECRET_CHANGE,
        "run|create|exec|container --privileged|--pid=host|--volume=/:*|--mount=*source=/,*|--mount=*src=/,*|\
            --cap-add=ALL|--cap-add=*SYS_ADMIN|--volume=*/docker.sock*|--mount=*/docker.sock*" => HOST_ACCESS,
        "run|create|container ../:/*|*/docker.sock:* -v" => HOST_ACCESS,
    }
    "docker-compose" | "podman-compose": options("-p= --project-name= --profile= --env-file=") => {
        "down|rm -v|--volumes" => VOLUME_DELETE,
        "push" => IMAGE_PUSH,
    }
    "buildah" | "oras" | "crane" | "gcrane" | "regctl" | "imgpkg" | "apptainer" | "singularity"
    | "cosign" => {
        "push|copy|cp|tag|delete|attach|upload" => IMAGE_PUSH,
        "manifest|image|tag push|copy|delete|rm" => IMAGE_PUSH,
        "auth get|token" => TOKEN_PRINT,
    }
    "ctr" => { "images|image|i push" => IMAGE_PUSH }
    "buildctl": options("-o= --output=") => { "build -o=*push=true*|--output=*push=true*" => IMAGE_PUSH }
    "rancher" | "rosa" => { "..delete|rm !list|ls|describe" => CLOUD_DELETE }
    "skopeo" => { "copy * ..docker://*" => IMAGE_PUSH, "delete|sync" => IMAGE_PUSH }
    "ko" => {
        "build|publish|resolve !-L|--local|--push=false" => IMAGE_PUSH,
        "apply|create" => CLUSTER_CHANGE,
    }
    "pack" | "earthly" | "depot" => { "--publish|--push" => IMAGE_PUSH }
    "kubectl" | "oc" | "kubecolor":
        options("-n= --namespace= --context= --kubeconfig= --cluster= --user= -s= --server= -o= --output= \
            --template= -l= --selector= -c= -k= --raw") => {
        "create token" => TOKEN_PRINT,
        "get secret|secrets|secret/*|secrets/*|secret,*|secrets,*|*,secret|*,secrets -o|--output|--template \
            !-o=name|-o=wide|--output=name|--output=wide" => SECRET_READ,
        "config view --raw|--flatten" => SECRET_READ,
        "view-secret|extract" => SECRET_READ,
        "whoami -t|--show-token" => TOKEN_PRINT,
        "config set-credentials|delete-user" => SECRET_CHANGE,
        "delete|drain" => CLUSTER_DELETE,
        "apply|create|replace|patch|edit|set|scale|autoscale|expose|cordon|taint|new-app \
            !--local|--list !token|view-last-applied" => CLUSTER_CHANGE,
        "rollout restart|undo|pause|resume|latest" => CLUSTER_CHANGE,
        "argo rollouts promote|abort|undo|restart|set" => CLUSTER_CHANGE,
        "adm drain|prune" => CLUSTER_DELETE,
        "adm policy add-*|remove-*" => ACCESS_GRANT,
    }
    "minikube" => { "kubectl ..delete|drain" => CLUSTER_DELETE, "kubectl ..apply" => CLUSTER_CHANGE }
    "helm": options("-n= --namespace= --kube-context= --kubeconfig= -f= --set= --debug") => {
        "install|upgrade|rollback" => CLUSTER_CHANGE,
        "uninstall|delete|del|un" => CLUSTER_DELETE,
        "push|cm-push" => IMAGE_PUSH,
        "secrets view|dec|decrypt" => SECRET_READ,
    }
    "helmfile" | "skaffold" | "kapp" | "tk" | "devspace" | "garden" | "werf" | "kompose" | "okteto"
    | "timoni" => {
        "apply|sync|deploy|run|converge|up" => CLUSTER_CHANGE,
        "destroy|delete|purge|dismiss|prune" => CLUSTER_DELETE,
    }
    "argocd" => {
        "app|appset sync|rollback|create|set|patch" => CLUSTER_CHANGE,
        "app|appset|proj|cluster delete|rm" => CLUSTER_DELETE,
        "account generate-token" => TOKEN_PRINT,
        "admin initial-password" => TOKEN_PRINT,
    }
    "flux" | "istioctl" => {
        "bootstrap|install|upgrade|reconcile|create|suspend|resume !--export" => CLUSTER_CHANGE,
        "delete|uninstall" => CLUSTER_DELETE,
        "push" => IMAGE_PUSH,
    }
    "kn" => { "service create|update|apply" => CLUSTER_CHANGE, "service delete" => CLUSTER_DELETE }
    "eksctl" | "kops" | "clusterctl" => {
        "delete|drain" => CLOUD_DELETE,
        "create|upgrade|update|scale|rolling-update" => INFRASTRUCTURE_APPLY,
    }
    "kubeadm" | "talosctl" | "k0s" => {
        "reset" => CLUSTER_DELETE,
        "init|join|upgrade|apply-config !plan" => CLUSTER_CHANGE,
        "token create|list" => TOKEN_PRINT,
    }
    "nomad": long_options("") => {
        "run" => CLUSTER_CHANGE,
        "job run|revert|scale|promote" => CLUSTER_CHANGE,
        "stop" => CLUSTER_DELETE,
        "job|node|volume|namespace stop|drain|delete" => CLUSTER_DELETE,
    }
    "vagrant" => { "destroy" => VOLUME_DELETE, "cloud publish" => PACKAGE_PUBLISH }
    "multipass" | "limactl" | "colima" | "lxc" | "incus" | "orb" => {
        "delete|purge|factory-reset" => VOLUME_DELETE,
        "storage ..delete" => VOLUME_DELETE,
    }
    "virsh" => { "undefine|vol-delete|vol-wipe|pool-delete" => VOLUME_DELETE }
    "VBoxManage" | "vboxmanage" => { "unregistervm|closemedium --delete|--delete-all" => VOLUME_DELETE }
    "qm" | "pct" => { "destroy" => VOLUME_DELETE }
}
