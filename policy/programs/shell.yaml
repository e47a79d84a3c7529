# Shells, their builtins, and the programs that only run another command.

programs:
  sh, bash, zsh, dash:
    style: [options_first]
    options: &shell -x -i -s -n -o= -O= --rcfile= --init-file=
    harmless: -c -l -e -u -o=pipefail --login --noprofile --norc
    runs: {command: shell, as: transparent}
    examples:
      nobody: [bash -lc 'ls src', /bin/sh -c pwd]
      judge: [bash --rcfile x -c ls, bash build.sh]
      human: [bash]
  ash, ksh, mksh, fish, csh, tcsh, nu:
    style: [options_first]
    options: *shell
    runs: {command: shell}
  pwsh, xonsh, elvish:
    blanket: true
    prompts: {when: $, with: -NoLogo -NoProfile}
  "$SHELL, ${SHELL}":
    prompts: {when: $, with: -i -l --login}
  powershell, cmd, expect, alias, at, gdb, lldb:
    blanket: true
    help: never

  echo:
    style: [verbatim]
    safe: ""
    reader: echo
    output: words
    risks:
      secret_variable_print: <prints_a_secret_value>
  printf:
    style: [verbatim]
    safe: ""
    reader: printf
    output: formatted
    risks:
      # `printf -v NAME` assigns.
      secret_variable_print: "!<assigns> <prints_a_secret_value>"
  "true, false, :":
    style: [verbatim]
    safe: ""
    reader: echo
  exit:
    style: [verbatim]
    safe: ""
    # zsh evaluates the status as arithmetic.
    only: <numbers>
  set:
    safe: -e -u -x -o=pipefail|errexit|nounset
    only: -e|-u|-x|-o $
    help: never
    risks:
      environment_print: $ <no_options> <lists_secrets>
  cd:
    safe: ""
    reader: cd
    help: never
  "test, [":
    style: [verbatim]
    safe: ""
    reader: test
  pwd:
    safe: -L -P
  which, type:
    safe: -a
    only: <always>
  export, declare:
    paths: []
    help: never
    risks:
      secret_variable_print: -p <prints_a_secret_by_name>
      environment_print: "!* !-f|-F <lists_secrets>"
  local, pushd:
    paths: []
    help: never
  source, .:
    paths: {use: read}
    blanket: true
    help: never
  eval:
    style: [verbatim]
    runs: {command: all_words, in_place: true}
    help: never
  trap:
    style: [verbatim]
    runs: {command: first_operand}
    help: never
  command:
    safe: -v -V
    only: -v|-V
    runs: {when: "!-v|-V", as: transparent, in_place: true}
    help: never
  builtin:
    runs: {in_place: true}
    help: never
  exec:
    options: -a=
    runs: {}
    help: never

  timeout|gtimeout:
    style: [options_first]
    harmless: -s= --signal= -k= --kill-after= --preserve-status --foreground -v --verbose
    runs: {after: 1, as: transparent}
    examples:
      nobody: [timeout -s KILL 5 ls]
      human: [timeout -- 5 git reset --hard]
  nice:
    harmless: -n= --adjustment= -#
    runs: {as: transparent}
  stdbuf:
    harmless: -i= -o= -e= --input= --output= --error=
    runs: {as: transparent}
  time|gtime:
    options: -f= --format= -o= --output=
    harmless: -p -v
    runs: {as: transparent}
  env:
    options: -u= --unset= -C= --chdir= -S= --split-string= -P=
    folder: -C --chdir
    runs: {script: -S --split-string, as: transparent}
    risks:
      environment_print: $ !-i|-S|--split-string <lists_secrets>
    examples:
      nobody: [env NO_COLOR=1 ls]
      judge: [env LD_PRELOAD=a.so ls]
  cross-env:
    from: npm
    runs: {as: runner}
  noglob, nocorrect, nohup, setsid, unbuffer, chronic, busybox, toybox, fakeroot, valgrind, torsocks, xcrun:
    runs: {}
  arch, corepack, winpty, microk8s, k3s, fvm, lvm:
    runs: {}
  ionice:
    options: -c= -n= --class= --classdata=
    runs: {}
  caffeinate:
    options: -t= -w=
    runs: {}
  taskset, chrt:
    runs: {after: 1}
  strace, ltrace:
    options: -e= -o= -p= -s= -u= -E= -P=
    runs: {}
  xvfb-run:
    options: -s= -n= -e= -f= --server-args=
    runs: {}
  proxychains, proxychains4, env-cmd:
    options: -f= -e=
    runs: {}
  sshpass:
    options: -p= -f= -d=
    secrets: {value: -p}
    runs: {}
  flock:
    options: -w= --timeout= -E= -c= --command=
    runs: {after: 1, script: -c --command}
  watch:
    options: -n= --interval=
    runs: {command: joined}
  script:
    options: -c= --command=
    runs: {after: 1, script: -c --command}
    prompts: {when: [$, "* $"], with: -a -e -f -F -q --append --flush --quiet --return}
  xargs|gxargs:
    options: -a= --arg-file= -d= --delimiter= -E= -I= -i=? --replace=? -J= -L= -l=? -n= --max-args= -P= --max-procs=
      -s= -e=?
    runs: {command: xargs}
  parallel:
    options: -j= --jobs= -n= -N= -S= -a= -I=
    runs: {command: joined}
  tmux:
    runs: {command: phrases}
    prompts: {when: [$, new|new-session|a|attach|attach-session $], with: -A -s= -t=}
  screen:
    runs: {command: phrases}
    prompts: {when: $, with: -r -R -x -S=}
  concurrently, hyperfine:
    runs: {command: phrases}

  sudo, sudo-rs:
    style: [options_first]
    options: -u= --user= -g= --group= -h= --host= -p= --prompt= -C= -D= --chdir= -R= -T= -U= -r= -t=
    folder: -D --chdir
    runs: {when: "!-e|--edit|-l|--list", input: -s|-i}
    risks:
      sudo:
        - "*"
        - "!-k|-K"
        - -i|-s
  doas, pkexec, run0:
    style: [options_first]
    options: -u= --user= -g= -p= -C= -D= -R= -T= -U=
    runs: {}
    risks:
      sudo:
        - "*"
        - "!-k|-K"
        - -i|-s
  gosu, su-exec:
    style: [options_first]
    options: -u= --user= -g= -p= -C= -D= -R= -T= -U=
    runs: {after: 1}
    risks:
      sudo:
        - "*"
        - "!-k|-K"
        - -i|-s
  sudoedit:
    style: [options_first]
    options: -u= --user= -g= -p= -C= -D= -R= -T= -U=
    paths: {use: edit}
    risks:
      sudo:
        - "*"
        - "!-k|-K"
        - -i|-s
  su, runuser:
    options: &su -c= --command= -s= --shell= -g= -G= -u=
    runs: &su_runs {command: after_dashes, script: -c --command, input: <always>}
    risks:
      sudo: <always>
  sg:
    options: *su
    runs: *su_runs
  chroot:
    style: [options_first]
    runs: {after: 1, remote: true}
    risks:
      host_access: "!--help|--version|-V"
  nsenter:
    style: [options_first]
    options: -t= --target=
    runs: {}
    risks:
      host_access: "!--help|--version|-V"
  unshare, systemd-run:
    options: -t= --unit= --property=
    runs: {}
  ssh:
    options: -B= -b= -c= -D= -E= -e= -F= -I= -i= -J= -L= -l= -m= -O= -o= -p= -Q= -R= -S= -W= -w=
    paths: []
    # What it runs has options of its own.
    secrets: {}
    runs: {command: joined, after: 1, remote: true, input: <always>}
    # Git hosts give their `git` account no shell. Logging in to it, or with `-T`, is how a key is tested.
    prompts: {when: "* $ !git@* !-G|-N|-n|-O|-Q|-T|-V|-W"}
    examples:
      judge: [ssh -T git@github.com, ssh web uptime]
      human: [ssh web, ssh -- web reboot]

  rbenv, pyenv, asdf, fnm:
    commands:
      exec: {runs: {}}
  opam:
    commands:
      exec: {runs: {}}
    risks:
      package_publish: publish
  nvm:
    commands:
      exec: {runs: {after: 1}}
  direnv:
    paths: []
    commands:
      exec: {runs: {after: 1}}
  aws-vault:
    options: -d= --duration=
    commands:
      exec: {runs: [{command: after_dashes}, {after: 1}]}
    risks:
      token_print: export
      secret_change: remove|rm|rotate
  dotenv:
    package: dotenv-cli
    options: -e= -f= -v= -c=?
    runs: {}
  dotenvx:
    options: &with_secrets -f= --env-file= -p= --project= -c= --config= -e= --env= --node=
    commands: &run
      run: {runs: {}}
    risks:
      secret_store_read: get|decrypt|keypair|keys
  doppler, infisical:
    options: *with_secrets
    commands: *run
    risks:
      secret_change: secrets set|delete|upload
      secret_store_read: secrets|export !set|delete|upload|folders !--only-names
      token_print: configure get token
  op:
    options: *with_secrets
    commands: *run
    risks:
      secret_store_read:
        - read|inject
        - item|document get
        - get item|document|totp
      secret_change: item|document|vault delete|rm|edit
  railway:
    package: "@railway/cli"
    options: *with_secrets
    commands: *run
    risks:
      deploy: up|deploy|redeploy
      cloud_delete:
        - down|delete
        - volume|environment|project|service delete|rm
      secret_store_read: variables|vars
  volta:
    options: *with_secrets
    commands: *run
  devbox:
    options: *with_secrets
    commands: *run
    prompts: {when: shell $, with: ""}
  nix:
    options: -c= --command=
    runs: {command: nothing, starts_at: -c --command}
    prompts: {when: develop|repl $, with: ""}
    commands:
      run: {runs: {command: nix_run}}
  nix-shell:
    options: --run= --command=
    runs: {command: nothing, script: --run --command}
    prompts: {when: $, with: --pure -p= --packages=}
