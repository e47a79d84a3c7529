# The command lines of GitHub and GitLab.

shared:
  output: &output --json= -q= --jq= -R= --repo=
  # An address, or a repository with its host, would send the request to another machine.
  here: &here "!*:*|*/*/* !-R=*:*|-R=*/*/*|--repo=*:*|--repo=*/*/*"
  list: &list
    safe:
      - *output
      - -L= --limit= -s= --state= -S= --search= -l= --label= -A= --author= -a= --assignee= -B= --base= -H= --head=
        -b= --branch= -w= --workflow= --status= -e= --event= --commit= -u= --user= --milestone= --draft --all
    only: *here
  view: &view
    safe: [*output, -c --comments]
    only: *here

programs:
  gh:
    options: &options -R= --repo= --title= -b= --body= -n= --notes= -X= --method= -H= -f= -F= -q= --jq= --visibility=
      --hostname=
    reader: forge
    help: commands
    commands:
      pr:
        commands:
          view, status: *view
          list|ls: *list
          diff: {safe: -R= --repo= --name-only --patch --color=, only: *here}
          checks: {safe: [*output, --watch --required --fail-fast -i= --interval=], only: *here}
          create, edit, merge, review, comment, close, checkout, ready: {}
      issue:
        commands:
          view, status: *view
          list|ls: *list
          create, edit, comment, close: {}
      run:
        commands:
          view: {safe: [*output, --log --log-failed -j= --job= -v --verbose --exit-status --attempt=], only: *here}
          watch: {safe: -R= --repo= --exit-status --compact -i= --interval=, only: *here}
          list|ls: *list
      repo, release, workflow, label:
        commands:
          view: {safe: [*output, --yaml], only: *here}
          list|ls: *list
      search:
        commands:
          issues, prs, repos, commits: {safe: [*output, -L= --limit= --state= --author= --label= --owner=], only: "*"}
      auth:
        commands:
          status: {safe: ""}
      api:
        safe: -X/--method=GET -q= --jq= --paginate --slurp -i --include --silent -f= --raw-field=
          -H/--header=Accept:*|X-GitHub-Api-Version:*
        # A field makes the request a POST, unless the method is given.
        only:
          - "* $ !*://*|graphql|*/hooks*|*contents/*%* !-f|--raw-field !<names_a_file_of_secrets>"
          - "* $ !*://*|graphql|*/hooks*|*contents/*%* -X|--method !<names_a_file_of_secrets>"
        blanket: true
      secret:
        secrets: {value: -b --body}
    risks:
      pull_request_merge:
        - pr|mr merge|accept !--disable-auto
        - api ..*/merge|*/merges -X=PUT|--method=PUT|-X=POST|--method=POST|-f|-F
        - api graphql -f=*mergePullRequest*|-F=*mergePullRequest*
      release: release create|new|upload|edit|delete|delete-asset
      repository_delete:
        - repo|project|issue|gist delete
        - api -X=DELETE|--method=DELETE
      http_delete: api graphql <sends_a_deleting_mutation>
      git_push_force: repo sync --force
      repository_expose:
        - repo edit --visibility=public
        - repo create --public --push
        - repo transfer|archive
        - gist create|new -p|--public
      token_print:
        - auth token|git-credential
        - auth status -t|--show-token
        - config get *token
      secret_change:
        - secret set|delete|remove
        - ssh-key|gpg-key|deploy-key|token add|delete|create|revoke|rotate
        - repo deploy-key add|delete
        - auth logout
    examples:
      nobody: [gh pr view 12 --json title -q .title, gh api repos/acme/api/pulls/3/comments --paginate, gh run list -L 5]
      judge: [gh pr view https://example.com/a/b/pull/1, gh api repos/acme/api/issues -f title=a, gh pr view 1 --web,
        gh pr view --json title -q env.GH_TOKEN, gh api repos/acme/api/secret-scanning/alerts]
  glab:
    options: *options
    reader: forge
    commands:
      mr, issue:
        commands:
          view, list, diff: {safe: -c --comments -A --all -P= --per-page=, only: *here}
      ci:
        commands:
          status, list: {safe: ""}
      variable:
        # GitLab keeps secrets as variables. GitHub's variables are not secret.
        risks:
          secret_store_read: get|export
    risks:
      pull_request_merge:
        - pr|mr merge|accept !--disable-auto
        - api ..*/merge|*/merges -X=PUT|--method=PUT|-X=POST|--method=POST|-f|-F
        - api graphql -f=*mergePullRequest*|-F=*mergePullRequest*
      release: release create|new|upload|edit|delete|delete-asset
      repository_delete:
        - repo|project|issue|gist delete
        - api -X=DELETE|--method=DELETE
      git_push_force: repo sync --force
      repository_expose:
        - repo edit --visibility=public
        - repo create --public --push
        - repo transfer|archive
        - gist create|new -p|--public
      token_print:
        - auth token|git-credential
        - auth status -t|--show-token
        - config get *token
      secret_change:
        - secret set|delete|remove
        - ssh-key|gpg-key|deploy-key|token add|delete|create|revoke|rotate
        - repo deploy-key add|delete
        - auth logout
