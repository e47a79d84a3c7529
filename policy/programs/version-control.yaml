# Version control systems other than git, and helpers of git.

programs:
  git-filter-repo, bfg:
    risks:
      history_rewrite: "!--analyze"
  git-crypt:
    risks:
      key_export: export-key
  hg, sl:
    options: -R= --repository= --cwd= --config= -m= -r=
    risks:
      vcs_discard_changes:
        - revert|purge|clean !-n|-p|--print
        - update|up|checkout|co|goto -C|--clean
        - shelve -d|--delete|--cleanup
      history_rewrite: strip|rollback|prune !-n
      git_push_force: push -f|--force
  svn:
    options: -m= --message=
    risks:
      vcs_discard_changes:
        - revert
        - cleanup --remove-unversioned|--remove-ignored
      repository_delete: delete|del|remove|rm ..*://*|^/*
  jj:
    options: -R= --repository= -m= -r=
    risks:
      vcs_discard_changes: abandon|restore
      history_rewrite: op|operation abandon
      git_push_delete: git push --deleted
  p4:
    risks:
      vcs_discard_changes: revert|clean !-n|-a|-k
      history_rewrite: obliterate -y
  fossil, bzr, brz, darcs:
    risks:
      vcs_discard_changes: revert|clean|clean-tree !-n
      history_rewrite: obliterate|uncommit
  dvc:
    risks:
      storage_delete: gc|destroy
  hub, tea:
    risks:
      pull_request_merge: pr|pulls merge
      release: release|releases create|edit|delete
      repository_delete: delete
  gt:
    risks:
      pull_request_merge: merge
