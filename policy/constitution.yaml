# A Sayso constitution: who may do what. Whatever no rule allows is denied, and a deny rule beats every
# allow rule.
#
#   sayso policy check   finds mistakes in this file
#   sayso policy pin     puts it in force; until then, edits change nothing

schema_version: "1.0.0"
constitution_version: "1.0.0"
lifecycle_state: effective # in any other state the file grants nothing
effective_commit: "$SELF" # the commit that holds this file
default_effect: deny

actor_classes:
  coding_agent: {automated: true}
  human_maintainer: {automated: false}

actions:
  - read # read, list or search a path
  - write # create or change a path that is not protected
  - delete # remove a path that is not protected
  - execute # run a command; its reads and writes are decided separately
  - fetch
  - call_tool
  - change_protected_surface
  - merge # merge a pull request, or push to the default branch
  - activate_production
  - administer # change Sayso itself

resource_classes:
  - workspace
  - temporary
  - outside # any other path
  - protected_surface
  - program
  - network
  - mcp_tool
  - other_tool
  - default_branch
  - production
  - sayso

# What a rule can test. The gate always supplies all of these, as "none" or false where one does not apply.
condition_keys:
  program: string # a command's name, such as git
  subcommand: string # its first operand, such as push
  tool: string # a tool's name, such as mcp__github__get_issue
  path: string # from the workspace's root, or absolute outside it
  host: string # the host of a fetch
  understood: boolean # the command or tool does nothing but the reads and writes listed with it
  area: string # why a path outside the workspace is there for the agent: added, dependency, notes or plans
  kept: boolean # all that it removes or replaces is in git, copied for `sayso undo`, or remade by a build
  judged: boolean # the judge model agrees
  terminal: boolean # a privileged sayso command was typed in a terminal
  inside_agent: boolean # that command was started by an agent

# Actions that no rule can allow to anyone but human_maintainer. These two always are.
human_only_actions: [merge, activate_production]

# Paths that decide what runs later. A pattern covers everything below it, in any case, and * crosses /.
protected_surfaces:
  - .sayso
  # Git's hooks and config
  - "**/.git"
  - "**/.gitconfig"
  - "**/.config/git"
  - .gitmodules
  - .lfsconfig
  - "**/.githooks"
  - "**/.husky"
  - "**/.huskyrc*"
  - "**/.pre-commit-config.y*ml"
  - prek.toml
  - lefthook.*
  - lefthook-local.*
  - "**/.lefthook*"
  - .config/lefthook*
  - "**/.lintstagedrc*"
  - "**/lint-staged.config.*"
  - "**/.simple-git-hooks*"
  - .overcommit.yml
  # Continuous integration and review
  - .github/workflows
  - .github/actions
  - .gitea/workflows
  - .forgejo/workflows
  - .gitlab-ci.yml
  - .gitlab/ci
  - .circleci
  - .buildkite
  - .travis.yml
  - .drone.yml
  - .woodpecker*
  - .mergify.yml
  - Jenkinsfile
  - azure-pipelines.y*ml
  - bitbucket-pipelines.yml
  - "**/CODEOWNERS"
  # Agents' settings, hooks, tools and skills
  - "**/.claude/settings*.json"
  - "**/.claude/agents"
  - "**/.claude/commands"
  - "**/.claude/hooks"
  - "**/.claude/skills"
  - "**/.claude/plugins"
  - "**/.claude/workflows"
  - "**/.claude/output-styles"
  - "**/.claude/launch.json"
  - "**/.claude/scheduled_tasks.json"
  - "**/.claude.json"
  - "**/.mcp.json"
  - "**/.agents"
  - "**/.codex"
  - "**/.gemini"
  - .github/copilot
  - .github/hooks
  - .github/agents
  - .github/extensions
  - .github/skills
  - .github/mcp.json
  - .github/lsp.json
  - "**/.copilot"
  - "**/.pi"
  - "**/.opencode"
  - "**/opencode.json*"
  - "**/.cursor"
  - .windsurf
  - .zed
  # Editors and development containers
  - "**/.vscode"
  - "**/.idea"
  - "**/.devcontainer"
  - "**/.devcontainer.json"
  - "**/pyrightconfig.json"
  # Package managers and build tools
  - "**/.npmrc"
  - "**/.yarnrc"
  - "**/.yarnrc.yml"
  - "**/.yarn"
  - "**/.pnp.cjs"
  - "**/.pnp.loader.mjs"
  - "**/.pnpmfile.*"
  - "**/bunfig.toml"
  - "**/.bunfig.toml"
  - "**/.cargo"
  - "**/rust-toolchain*"
  - "**/.mvn"
  - "**/gradle-wrapper.properties"
  - "**/maven-wrapper.properties"
  - "**/.bazelrc"
  - "**/.bazelversion"
  - "**/.bazeliskrc"
  - "**/pip.conf"
  - "**/.bundle/config"
  - "**/.ripgreprc"
  # Shell start-up
  - "**/.envrc"
  - "**/mise.toml"
  - "**/mise.*.toml"
  - "**/.mise.*"
  - "**/.bashrc"
  - "**/.bash_profile"
  - "**/.bash_login"
  - "**/.bash_logout"
  - "**/.bash_aliases"
  - "**/.profile"
  - "**/.zshrc"
  - "**/.zshenv"
  - "**/.zprofile"
  - "**/.zlogin"
  - "**/.zlogout"

rules:
  # What the agent may do with nobody asked.
  - rule_id: agent-reads-workspace
    effect: allow
    actors: [coding_agent]
    actions: [read]
    resources: [workspace, protected_surface, temporary]
    reason_code: WORKSPACE_READ_ALLOWED

  - rule_id: agent-reads-offered-folders
    effect: allow
    actors: [coding_agent]
    actions: [read]
    resources: [outside]
    conditions: {area: [added, dependency, notes, plans]}
    reason_code: OFFERED_READ_ALLOWED

  - rule_id: agent-writes-its-plans
    effect: allow
    actors: [coding_agent]
    actions: [write]
    resources: [outside]
    conditions: {area: plans}
    reason_code: PLAN_EDIT_ALLOWED

  - rule_id: agent-edits-workspace
    effect: allow
    actors: [coding_agent]
    actions: [write]
    resources: [workspace, temporary]
    reason_code: WORKSPACE_EDIT_ALLOWED

  - rule_id: agent-removes-what-is-kept
    effect: allow
    actors: [coding_agent]
    actions: [delete]
    resources: [workspace]
    conditions: {kept: true}
    reason_code: KEPT_REMOVAL_ALLOWED

  - rule_id: agent-runs-understood-commands
    effect: allow
    actors: [coding_agent]
    actions: [execute]
    resources: [program]
    conditions: {understood: true}
    reason_code: UNDERSTOOD_COMMAND_ALLOWED

  # Starting a subagent, messaging it or loading a skill. The calls that follow are decided one by one.
  - rule_id: agent-delegates
    effect: allow
    actors: [coding_agent]
    actions: [call_tool]
    resources: [other_tool]
    conditions: {understood: true}
    reason_code: DELEGATION_ALLOWED

  # What it may do once the judge agrees. A high-risk call reaches a human whatever the rules say.
  - rule_id: judged-commands-and-tools
    effect: allow
    actors: [coding_agent]
    actions: [execute, fetch, call_tool]
    resources: [program, network, mcp_tool, other_tool]
    conditions: {judged: true}
    reason_code: JUDGED_CALL_ALLOWED

  - rule_id: judged-file-access
    effect: allow
    actors: [coding_agent]
    actions: [read, write, delete]
    resources: [workspace, temporary, outside]
    conditions: {judged: true}
    reason_code: JUDGED_FILE_ACCESS_ALLOWED

  - rule_id: judged-sayso-read
    effect: allow
    actors: [coding_agent]
    actions: [read]
    resources: [sayso]
    conditions: {judged: true}
    reason_code: JUDGED_FILE_ACCESS_ALLOWED

  # What a human may approve. Whatever is left out here, and not allowed above, is forbidden.
  - rule_id: human-approves
    effect: allow
    actors: [human_maintainer]
    actions: [read, write, delete, execute, fetch, call_tool, change_protected_surface, merge, activate_production]
    resources: [workspace, temporary, outside, protected_surface, program, network, mcp_tool, other_tool,
                default_branch, production]
    reason_code: HUMAN_APPROVAL_ALLOWED

  - rule_id: human-reads-sayso
    effect: allow
    actors: [human_maintainer]
    actions: [read]
    resources: [sayso]
    reason_code: HUMAN_APPROVAL_ALLOWED

  - rule_id: human-administers-sayso
    effect: allow
    actors: [human_maintainer]
    actions: [administer]
    resources: [sayso]
    conditions: {terminal: true, inside_agent: false}
    reason_code: HUMAN_ADMINISTRATION_ALLOWED

  # Your rules go here. To use an example, remove the # from its lines.

  # Let `cargo test` run unasked.
  #- {rule_id: cargo-test, effect: allow, actors: [coding_agent], actions: [execute], resources: [program],
  #   conditions: {program: cargo, subcommand: test}}

  # Forbid `npm install`, and tell the agent what to do instead.
  #- {rule_id: use-pnpm, effect: deny, actors: [coding_agent], actions: [execute], resources: [program],
  #   conditions: {program: npm, subcommand: [install, i, add]}, message: Use pnpm instead.}

  # Always ask me before `git push`. Denying the judge's say-so leaves only yours.
  #- {rule_id: ask-before-push, effect: deny, actors: [coding_agent], actions: [execute], resources: [program],
  #   conditions: {program: git, subcommand: push, judged: true}}

  # Let one MCP tool run unasked.
  #- {rule_id: read-issues, effect: allow, actors: [coding_agent], actions: [call_tool], resources: [mcp_tool],
  #   conditions: {tool: mcp__github__get_issue}}
