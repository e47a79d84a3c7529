# RTK, a proxy that runs a command and shortens its output.

programs:
  rtk:
    # Some of its subcommands, such as `read` and `grep`, have options of their own.
    runs: {}
    commands:
      git: {runs: {program: git, as: transparent}}
      proxy: {runs: {}}
      test, err, summary: {runs: {command: joined}}
    examples:
      nobody: [rtk git status --short]
      judge: [rtk git -c core.pager=sh log, rtk grep KEY]
      human: [rtk git push --force, rtk proxy git reset --hard, rtk kubectl delete ns shop, rtk read .env]
