# Questions about this machine, its processes and its packages.

programs:
  whoami, nproc, uptime, sw_vers, vm_stat, lscpu, groups:
    safe: ""
  hostname:
    safe: ""
    risks:
      system_change: "* !-a|-A|-d|-f|-i|-I|-s"
  uname:
    safe: -a -s -r -m -n -p -v -o
  id:
    safe: -u -g -G -n
    only: <always>
  date:
    style: [any_order]
    options: -d= -f= -r= -v= -s= --set=
    safe: -u -R -I=? --utc --iso-8601=? --rfc-3339=? --date=
    only: [$, +* $]
    risks:
      system_change: -s|--set
  free:
    safe: -h -m -g
  ps:
    style: [any_order]
    safe: -A -a -e -f -l -u -w -x -o= -p= --pid= --ppid= --sort= --no-headers --forest
    # Read as BSD's options, which `-u` and `-x` can bring about, `e` prints each process's environment.
    only:
      - $ !-u|-x !-o=*env*
      - $ !-e !-o=*env*
      - aux|auxw|auxww|auxf|ax|axww|ux|x $ !-e !-o=*env*
    examples:
      nobody: [ps aux, ps -ef, "ps -p 1 -o pid,comm"]
      judge: [ps auxe, ps eww 1, ps -axe, ps -E]
  pgrep:
    style: [any_order]
    safe: -f -l -a -x -n -o -c -i -u= -P=
    only: "*"
    examples:
      nobody: [pgrep -fl node]
  lsof:
    style: [any_order]
    safe: -n -P -t -a -i=? -s=? -p= -c=
    # A name after `@` is looked up.
    only: "!*@* !-i=*@*"
    paths: []
    examples:
      nobody: ["lsof -ti :3000", "lsof -nP -iTCP:3000 -sTCP:LISTEN"]
  ss, netstat:
    safe: -t -u -l -n -p -a
    examples:
      nobody: [ss -tln]
      judge: [ss -K]
  printenv:
    safe: ""
    only: PATH|HOME|SHELL|USER|PWD|LANG|TERM|TMPDIR|VIRTUAL_ENV|NODE_ENV|CI $
    risks:
      secret_variable_print: <prints_a_secret_by_name>
      environment_print: $ <lists_secrets>
  brew:
    administers: install|uninstall|remove|unlink ..sayso|*/sayso
    commands:
      list|ls: {safe: --versions --formula --cask, only: "!*/*|*.rb"}
      install: {blanket: true}
  apt, apt-get, aptitude, dnf, yum, zypper, apk, snap:
    options: -o= -t= -y -q
    commands:
      list: {safe: --installed, only: --installed}
    risks:
      system_change: remove|purge|erase|del|dist-upgrade|full-upgrade !-s|--simulate|--assumeno
  dpkg:
    safe: -l --list -L --listfiles -s --status
    only: -l|--list|-L|--listfiles|-s|--status
    risks:
      system_change: -r|--remove|-P|--purge
    examples:
      nobody: [dpkg -l bash]
