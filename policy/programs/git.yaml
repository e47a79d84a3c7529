# Git.

shared:
  # None of these writes a file or runs a program.
  history: &history -# -n= --oneline --stat=? -p --name-only --name-status --cached --staged --graph --all
    --decorate=? --format=? --pretty=? -s -u -w -b -i -E -F -z -r -m -R -M=? -C=? -U=? -S= -G= --patch --no-patch
    --numstat --shortstat --summary --raw --check --quiet --exit-code --unified=? --color=? --no-color
    --color-words=? --word-diff=? --diff-filter= --ignore-all-space --ignore-space-change --no-renames
    --find-renames=? --no-ext-diff --no-textconv --merge-base --no-commit-id --max-count= --skip= --since= --until=
    --after= --before= --author= --committer= --grep= --date= --abbrev=? --abbrev-commit --no-decorate --no-merges
    --merges --first-parent --follow --reverse --left-right --cherry-pick --count --branches=? --tags=? --remotes=?
    --topo-order --date-order --full-history --ancestry-path --not --parents -P -W --function-context
    --compact-summary --dirstat=? --minimal --patience --histogram --ignore-blank-lines --no-prefix --relative-date
    --regexp-ignore-case --pickaxe-regex --all-match --no-walk --simplify-by-decoration --left-only --right-only
    --cherry-mark --boundary --source --invert-grep --max-parents= --min-parents= --root --relative=? --stat-width=
    --ignore-space-at-eol --ignore-cr-at-eol --full-index --no-abbrev --no-notes --extended-regexp --fixed-strings
  log: &log
    options: --output=
    safe: *history
    paths: &output {use: overwrite, of: --output}
    reader: git_log

programs:
  git:
    style: [options_first, abbreviated_options]
    options: -c= --config-env= --git-dir= --work-tree= --namespace= --attr-source= -p --paginate --bare
      --literal-pathspecs --no-replace-objects
    harmless: -C= -P --no-pager --no-optional-locks
    folder: -C
    reader: git
    commands:
      log, rev-list: *log
      show, diff-tree: {options: --output=, safe: *history, paths: *output, reader: git_show}
      diff: {options: --output=, safe: *history, paths: *output, reader: git_diff}
      reflog:
        options: --dry-run
        safe: *history
        only: [$, show !expire|delete|drop|write]
        reader: git_log
      blame, cat-file:
        safe: -L= -e -l -p -s -t -w --date= --porcelain --line-porcelain
        reader: git_show
      grep:
        safe: -n -i -l -c -w -v -E -F -P -I -h -o -q -e= -A= -B= -C= --line-number --ignore-case --name-only --count
          --cached --extended-regexp --fixed-strings --files-with-matches --word-regexp
        reader: git_grep
      status:
        safe: -s -b -u=? -z --show-stash --short --branch --porcelain=? --untracked-files=? --ignored=? --long
          --ahead-behind --no-renames
        only: <always>
      branch:
        options: -d/--delete -f/--force
        safe: -a -r -v -l --all --remotes --verbose --list --show-current --contains= --no-contains= --merged
          --no-merged --points-at= --sort= --format= --no-color
        only: [$, -l|--list, "* $ --merged|--no-merged", "* $ !-a|-r|--all|--remotes", "* * $ !-a|-r|--all|--remotes"]
        reader: git_ref
      tag:
        safe: -l -n=? --list --contains= --points-at= --merged= --no-merged= --sort= --format= -a --annotate -m=
          --message=
        # Without a message, an annotated tag opens an editor.
        only: ["$ !-a|--annotate", -l|--list, "* !-a|--annotate", "* -m|--message"]
        reader: git_ref
      remote:
        safe: -v --verbose
        only: [$, get-url]
      worktree:
        commands:
          list: {safe: --porcelain -v}
          add:
            options: -B=
            safe: -b= -q --quiet -d --detach --track --no-track
            only: ["* $", "* * $"]
            paths: {use: create, take: 1}
            reader: git_worktree
      stash:
        safe: &stash -m= --message= -u --include-untracked -q --quiet -k --keep-index
        only: $
        reader: git_stash
        commands:
          list: *log
          # With -u it prints untracked files, and a secret may be among them.
          show: {options: --output=, safe: *history, only: "!-u", paths: *output, reader: git_log}
          push: {safe: *stash, only: <always>, reader: git_stash}
          pop, apply: {safe: -q --quiet, only: [$, "stash@{0} $"], reader: git_unstash}
      submodule:
        commands:
          status: {safe: ""}
          foreach: {runs: {command: joined, remote: true}}
      rev-parse:
        safe: -q --abbrev-ref=? --short=? --verify --quiet --show-toplevel --show-prefix --show-cdup --git-dir
          --git-common-dir --absolute-git-dir --git-path= --is-inside-work-tree --is-bare-repository
          --is-shallow-repository --symbolic-full-name --show-superproject-working-tree --path-format=?
        only: <always>
      ls-files:
        safe: -c -d -m -o -s -u -i -v -t -z --cached --deleted --modified --others --stage --unmerged --ignored
          --directory --full-name --exclude-standard --error-unmatch
        only: <always>
      ls-tree: {safe: -d -l -r -t --name-only --full-tree, only: <always>}
      describe:
        safe: --all --always --tags --long --dirty=? --abbrev=? --exact-match --contains --match=
        only: <always>
      shortlog: {safe: -s -n -e --all --no-merges --summary --numbered --since=, only: <always>}
      merge-base: {safe: --all --is-ancestor --fork-point, only: <always>}
      show-ref: {safe: -q --quiet --heads --tags --verify, only: <always>}
      for-each-ref: {safe: --format= --sort= --count= --contains= --points-at=, only: <always>}
      count-objects: {safe: -v -H}
      name-rev, show-branch, cherry, version: {safe: -v --name-only, only: <always>}
      symbolic-ref: {safe: -q --quiet --short, only: "* $"}
      check-ignore: {safe: -q -v, only: <always>}
      config:
        options: -f= --file=
        safe: --get --local --global
        # Settings that hold no secret.
        only: user.name|user.email|remote.origin.url|init.defaultBranch|core.autocrlf|core.hooksPath|pull.rebase|
          commit.gpgsign|branch.*.remote|branch.*.merge $
        paths: {use: mention, of: -f --file}
        blanket: true
      clone:
        options: -b= --branch= --depth= -o= -c= --filter=
        paths: {use: fill, skip: 1, take: 1}
      add|stage:
        options: -f/--force
        safe: -A/--all -u/--update -N --intent-to-add -n/--dry-run -v --verbose
        reader: git_add
      commit:
        options: -n/--no-verify
        safe: -m/--message= -F/--file= -a/--all -q --quiet -s --signoff --allow-empty
        # Without a message it opens an editor.
        only: -m|--message|-F|--file
        paths: {use: read, of: -F --file}
        reader: git_commit
      fetch, ls-remote:
        safe: -q --quiet -v --verbose --all -p --prune -t --tags --no-tags --unshallow --heads --refs --exit-code
        # With a colon, it would overwrite a branch of yours.
        only: "!*:*|+*|tag"
        reader: git_fetch
      rm, mv:
        options: --cached --dry-run
        paths: {use: remove, when: "!--cached|-n|--dry-run"}
      checkout:
        options: -B= --orphan= -f/--force
        safe: -b= -q --quiet --track --no-track
        only: [$ -b, "* $ -b", "* $ !--track"]
        reader: git_switch
      switch:
        options: -C= --force-create= --orphan= -f/--force
        safe: -c/--create= -q --quiet --track --no-track
        only: [$ -c|--create, "* $"]
        reader: git_switch
      restore: {options: -s= --source= --staged --worktree}
      clean: {options: -e= --exclude= -f/--force -n/--dry-run}
      push:
        options: -o= --push-option= --repo= --receive-pack= --exec= -n/--dry-run --mirror --all --branches --tags
          -f/--force --force-with-lease=? -d/--delete -u/--set-upstream -q --quiet
        reader: git_push
      rebase, bisect: {blanket: true}
    risks:
      git_reset_hard:
        - reset --hard
        - read-tree --reset -u
      git_discard_changes:
        - checkout|switch|checkout-index -f|--force|--discard-changes
        - checkout !-p|--patch|-b|-B|--orphan <checks_out_paths>
        - restore * !-S|--staged|-p|--patch|--ours|--theirs
        - restore -W|--worktree|--pathspec-from-file !-p|--patch
        - rm ...|./|:/ -f|--force !--cached|-n
        - worktree remove -f|--force
        - submodule deinit|update -f|--force
      git_clean: clean -f|--force|-c=clean.requireForce* !-n|-i|--interactive <names_more_than_build_output>
      git_stash_drop: stash drop|clear
      git_branch_force_delete:
        - branch -D
        - branch -d|--delete -f|--force
        - update-ref -d
      git_push_force:
        - push -f|--force|--force-with-lease|--mirror !-n
        - push ..+* !-n
      git_push_delete:
        - push -d|--delete|--prune !-n
        - "push ..:* !-n !:"
      deploy: push heroku|dokku !-n
      history_rewrite:
        - filter-branch|filter-repo !--analyze|--version
        - lfs migrate import|export !--no-rewrite
      git_prune:
        - reflog expire|delete|drop !-n
        - gc --prune=now|--prune=all|--prune=0*|--prune=*second*|--prune=*minute*
        - prune !-n
      token_print:
        - credential|credential-* ..fill|get
        - config <names_a_secret>
      secret_change: credential|credential-* ..reject|erase|approve|store
      key_export: crypt export-key
      vcs_discard_changes: annex drop|dropunused -f|--force
      secret_store_read: secret reveal|cat
    examples:
      nobody: [git -C src --no-pager log -3, git branch -a]
      judge: [git -c core.pager=sh log, git log --no-pager --output x.txt --ext-diff]
      human: [git --config-env a.b=HOME push origin main, git clean --forc, GIT reset --hard,
        git push --force-w origin fix]
