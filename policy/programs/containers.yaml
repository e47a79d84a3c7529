# Containers and clusters: what runs a command in one, and what only lists them.

shared:
  exec: &exec
    options: -e= --env= --env-file= -u= --user= -w= --workdir= --index= --detach-keys= --name= --entrypoint= -v=
      --volume= -p= --publish= -l= --label=
    runs: {after: 1, remote: true}
  list: &list
    safe: -a --all -q --quiet -f= --filter= --format= -l -s --size --services --status=
    only: <always>
  # A new container whose command is a shell that is given the input.
  run: &run
    options: -c= -e= -l=? -n= -p= -u= -v= -w= -i -t --rm --env= --name= --network= --platform= --user= --volume=
    prompts:
      when: "* sh|bash|zsh|dash|ash|ksh|fish|*/sh|*/bash|*/zsh|*/ash $ -i|--interactive|--stdin !-c|-d|--detach"
    blanket: true

programs:
  docker, podman, nerdctl, finch:
    options: -H= --host= -c= --context= --config= -l= --log-level= -o= --output= --volume= --mount= --pid= --cap-add=
      --project-name= --profile= --env-file= -e= --name= --tlscacert= --tlscert= --tlskey=
    help: commands
    commands:
      ps, images: *list
      version: {safe: --format=}
      stats: {safe: --no-stream --format=, only: --no-stream}
      exec: *exec
      inspect: &inspect {options: -f= --format= --type=}
      run, create: *run
      container:
        options: -v=
        commands:
          ls|list|ps: *list
          exec: *exec
          inspect: *inspect
          run: *run
      image, volume, network, context:
        commands:
          ls|list: *list
      system:
        commands:
          df: {safe: -v}
      compose:
        options: &compose -f= --file= -p= --project-name= --profile= --env-file= --project-directory=
        commands: &compose_commands
          ps, ls: *list
          version: {safe: --short}
          exec, run: *exec
    risks:
      image_push:
        - push
        - image|manifest|compose|plugin push
        - build|buildx|builder|compose|image --push|-o=*type=registry*|--output=*type=registry*|-o=*push=true*|
          --output=*push=true* !--print
        - buildx imagetools create
      volume_delete:
        - volume rm|remove|prune
        - system prune --volumes
        - system|machine reset
        - compose down|rm -v|--volumes
      cluster_change:
        - stack deploy|up
        - service create|update|scale|rollback
      cluster_delete:
        - stack|service|node rm|remove|down
        - swarm leave
      token_print: swarm join-token|unlock-key
      secret_change: secret rm|remove
      environment_print:
        - inspect !*:* !--type=image|--type=network|--type=volume <shows_container_settings>
        - container|service inspect <shows_container_settings>
      host_access:
        - run|create|exec|container --privileged|--pid=host|-v=/:*|-v=*/docker.sock*|
          --volume=/:*|--mount=*source=/,*|--mount=*src=/,*|
          --cap-add=ALL|--cap-add=*SYS_ADMIN|--volume=*/docker.sock*|--mount=*/docker.sock*
    examples:
      nobody: ["docker ps -a --format '{{.Names}}'", docker compose ps]
      judge: [docker -H ssh://web ps, docker ps --no-trunc]
      human: [docker --log-level warn exec db dropdb shop, finch exec db dropdb shop, docker run -it ubuntu bash]
  docker-compose, podman-compose:
    options: *compose
    commands: *compose_commands
    risks:
      volume_delete: down|rm -v|--volumes
      image_push: push
  kubectl|oc|kubecolor:
    options: -n/--namespace= --context= --kubeconfig= --cluster= --user= -s= --server= -o= --output= --template= -l=
      --selector= -c= --container= -k= --raw --as= --as-group= --token= --request-timeout=
    help: commands
    commands:
      exec: {runs: [{command: after_dashes, remote: true}, {after: 1, remote: true}]}
      run: *run
      version: {safe: --client=?true, only: $ --client}
      config:
        commands:
          current-context, get-contexts: {safe: ""}
    risks:
      token_print:
        - create token
        - whoami -t|--show-token
      secret_store_read:
        - get secret|secrets|secret/*|secrets/*|secret,*|secrets,*|*,secret|*,secrets -o|--output|--template !-o=name|
          -o=wide|--output=name|--output=wide
        - config view --raw|--flatten
        - view-secret|extract
      secret_change: config set-credentials|delete-user
      cluster_delete:
        - delete|drain
        - adm drain|prune
      cluster_change:
        - apply|create|replace|patch|edit|set|scale|autoscale|expose|cordon|taint|new-app !--local|--list !token|
          view-last-applied
        - rollout restart|undo|pause|resume|latest
        - argo rollouts promote|abort|undo|restart|set
      access_grant: adm policy add-*|remove-*
    examples:
      nobody: [kubectl config current-context]
      human: [kubectl --cluster prod exec db -- dropdb shop, oc exec db dropdb shop]
  minikube:
    prompts: &ssh {when: ssh $, with: ""}
    commands:
      kubectl: {runs: {program: kubectl}}
  vagrant:
    help: check
    prompts: *ssh
    risks:
      volume_delete: destroy
      package_publish: cloud publish
