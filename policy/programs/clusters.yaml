# Image registries, cluster tools and virtual machines.

programs:
  buildah, oras, crane, gcrane, regctl, imgpkg, apptainer, singularity, cosign:
    risks:
      image_push:
        - push|copy|cp|tag|delete|attach|upload
        - manifest|image|tag push|copy|delete|rm
      token_print: auth get|token
  ctr:
    risks:
      image_push: images|image|i push
  buildctl:
    options: -o= --output=
    risks:
      image_push: build -o=*push=true*|--output=*push=true*
  rancher, rosa:
    risks:
      cloud_delete: ..delete|rm !list|ls|describe
  skopeo:
    risks:
      image_push:
        - copy * ..docker://*
        - delete|sync
  ko:
    risks:
      image_push: build|publish|resolve !-L|--local|--push=false
      cluster_change: apply|create
  pack, earthly, depot:
    risks:
      image_push: --publish|--push
  helm:
    options: -n= --namespace= --kube-context= --kubeconfig= -f= --set= --debug
    risks:
      cluster_change: install|upgrade|rollback
      cluster_delete: uninstall|delete|del|un
      image_push: push|cm-push
      secret_store_read: secrets view|dec|decrypt
  helmfile, skaffold, kapp, tk, devspace, garden, werf, kompose, okteto, timoni:
    risks:
      cluster_change: apply|sync|deploy|run|converge|up
      cluster_delete: destroy|delete|purge|dismiss|prune
  argocd:
    risks:
      cluster_change: app|appset sync|rollback|create|set|patch
      cluster_delete: app|appset|proj|cluster delete|rm
      token_print:
        - account generate-token
        - admin initial-password
  flux, istioctl:
    risks:
      cluster_change: bootstrap|install|upgrade|reconcile|create|suspend|resume !--export
      cluster_delete: delete|uninstall
      image_push: push
  kn:
    risks:
      cluster_change: service create|update|apply
      cluster_delete: service delete
  eksctl, kops, clusterctl:
    risks:
      cloud_delete: delete|drain
      infrastructure_apply: create|upgrade|update|scale|rolling-update
  kubeadm, talosctl, k0s:
    risks:
      cluster_delete: reset
      cluster_change: init|join|upgrade|apply-config !plan
      token_print: token create|list
  nomad:
    style: [unbundled]
    risks:
      cluster_change:
        - run
        - job run|revert|scale|promote
      cluster_delete:
        - stop
        - job|node|volume|namespace stop|drain|delete
  multipass, limactl, colima, lxc, incus, orb:
    risks:
      volume_delete:
        - delete|purge|factory-reset
        - storage ..delete
  virsh:
    risks:
      volume_delete: undefine|vol-delete|vol-wipe|pool-delete
  VBoxManage:
    risks:
      volume_delete: unregistervm|closemedium --delete|--delete-all
  qm, pct:
    risks:
      volume_delete: destroy
