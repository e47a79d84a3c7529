# Sayso itself, and the agents whose hooks can be switched off from a command line.

programs:
  sayso:
    options: --config= --constitution= --module= --pin=
    paths: []
    blanket: true
    help: commands
    administers: <hides_command>
    commands:
      hook, approve, install, uninstall, allow, ask, deny: {administers: <always>}
      mode: {administers: ["*", --judge|--no-judge]}
      policy:
        commands:
          pin, import: {administers: <always>}
      module:
        commands:
          pin: {administers: <always>}
      log:
        commands:
          resume, prune: {administers: <always>}
      judge:
        commands:
          opine: {administers: <always>}
    examples:
      nobody: [sayso allow --help]
      judge: [sayso mode, sayso policy show]
      forbidden: [sayso allow npm test, sayso deny --remove ls, sayso mode enforce, sayso policy import codex,
        sayso log prune, sayso policy "$verb"]
  claude:
    options: --settings=
    blanket: true
    administers: [--settings=*disableAllHooks*, ..set ..*disableAllHooks*]
  codex:
    options: -c= --config= --disable=
    blanket: true
    administers: [--disable=*hooks, ..*disable *hooks, -c=*hooks=false|--config=*hooks=false, ..*hooks=false]
  gemini, opencode, pi:
    blanket: true
  copilot:
    blanket: true
    risks:
      deploy:
        - deploy $
        - svc|job|env|pipeline deploy
      cloud_delete: app|svc|job|env|pipeline delete
