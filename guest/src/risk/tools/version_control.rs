//! Git, the other version control systems, and the forges' command lines.

use super::options;
use super::secrets::names_a_secret;
use crate::risk::pattern::{ParsedCommand, one_of};

tools! {
    "git": options("-C= -c= --git-dir= --work-tree= --namespace= --config-env= --attr-source= --no-pager -P \
        -p --paginate --bare --no-optional-locks --literal-pathspecs --no-replace-objects -m= --message= -e= \
        --exclude= -o= --push-option= --repo= -b= -B= --orphan= -s= --source= -q --quiet -f --force --hard \
        --delete --mirror --force-with-lease=? --discard-changes --dry-run --staged \
        --worktree").abbreviated() => {
        "reset --hard" => GIT_RESET_HARD,
        "read-tree --reset -u" => GIT_RESET_HARD,
        "checkout|switch|checkout-index -f|--force|--discard-changes" => GIT_DISCARD,
        "checkout !-p|--patch|-b|-B|--orphan" if checks_out_paths => GIT_DISCARD,
        "restore * !-S|--staged|-p|--patch|--ours|--theirs" => GIT_DISCARD,
        "restore -W|--worktree|--pathspec-from-file !-p|--patch" => GIT_DISCARD,
        "rm ...|./|:/ -f|--force !--cached|-n" => GIT_DISCARD,
        "worktree remove -f|--force" => GIT_DISCARD,
        "submodule deinit|update -f|--force" => GIT_DISCARD,
        "clean -f|--force|-c=clean.requireForce* !-n|-i|\
            --interactive" if names_more_than_build_output => GIT_CLEAN,
        "stash drop|clear" => GIT_STASH_DROP,
        "branch -D" => GIT_BRANCH_DELETE,
        "branch -d|--delete -f|--force" => GIT_BRANCH_DELETE,
        "update-ref -d" => GIT_BRANCH_DELETE,
        "push -f|--force|--force-with-lease|--mirror !-n" => GIT_PUSH_FORCE,
        "push ..+* !-n" => GIT_PUSH_FORCE,
        "push -d|--delete|--prune !-n" => GIT_PUSH_DELETE,
        "push ..:* !-n !:" => GIT_PUSH_DELETE,
        "push heroku|dokku !-n" => DEPLOY,
        "filter-branch|filter-repo !--analyze|--version" => HISTORY_REWRITE,
        "lfs migrate import|export !--no-rewrite" => HISTORY_REWRITE,
        "reflog expire|delete|drop !-n" => GIT_PRUNE,
        "gc --prune=now|--prune=all" => GIT_PRUNE,
        "prune !-n" => GIT_PRUNE,
        "credential|credential-* ..fill|get" => TOKEN_PRINT,
        "credential|credential-* ..reject|erase|approve|store" => SECRET_CHANGE,
        "crypt export-key" => KEY_EXPORT,
        "config" if names_a_secret => TOKEN_PRINT,
        "annex drop|dropunused -f|--force" => VCS_DISCARD,
        "secret reveal|cat" => SECRET_READ,
    }
    "git-filter-repo" | "bfg" => { "!--analyze" => HISTORY_REWRITE }
    "git-crypt" => { "export-key" => KEY_EXPORT }
    "hg" | "sl": options("-R= --repository= --cwd= --config= -m= -r=") => {
        "revert|purge|clean !-n|-p|--print" => VCS_DISCARD,
        "update|up|checkout|co|goto -C|--clean" => VCS_DISCARD,
        "shelve -d|--delete|--cleanup" => VCS_DISCARD,
        "strip|rollback|prune !-n" => HISTORY_REWRITE,
        "push -f|--force" => GIT_PUSH_FORCE,
    }
    "svn": options("-m= --message=") => {
        "revert" => VCS_DISCARD,
        "cleanup --remove-unversioned|--remove-ignored" => VCS_DISCARD,
        "delete|del|remove|rm ..*://*|^/*" => REPOSITORY_DELETE,
    }
    "jj": options("-R= --repository= -m= -r=") => {
        "abandon|restore" => VCS_DISCARD,
        "op|operation abandon" => HISTORY_REWRITE,
        "git push --deleted" => GIT_PUSH_DELETE,
    }
    "p4" => { "revert|clean !-n|-a|-k" => VCS_DISCARD, "obliterate -y" => HISTORY_REWRITE }
    "fossil" | "bzr" | "brz" | "darcs" => {
        "revert|clean|clean-tree !-n" => VCS_DISCARD,
        "obliterate|uncommit" => HISTORY_REWRITE,
    }
    "dvc" => { "gc|destroy" => STORAGE_DELETE }
    "gh" | "glab": options("-R= --repo= --title= -b= --body= -n= --notes= -X= --method= -H= -f= -F= -q= \
        --jq= --visibility= --hostname=") => {
        "pr|mr merge|accept !--disable-auto" => PULL_REQUEST_MERGE,
        "api ..*/merge|*/merges -X=PUT|--method=PUT|-X=POST|--method=POST|-f|-F" => PULL_REQUEST_MERGE,
        "api graphql -f=*mergePullRequest*|-F=*mergePullRequest*" => PULL_REQUEST_MERGE,
        "release create|new|upload|edit|delete|delete-asset" => RELEASE,
        "repo|project|issue|gist delete" => REPOSITORY_DELETE,
        "api -X=DELETE|--method=DELETE" => REPOSITORY_DELETE,
        "repo sync --force" => GIT_PUSH_FORCE,
        "repo edit --visibility=public" => REPOSITORY_EXPOSE,
        "repo create --public --push" => REPOSITORY_EXPOSE,
        "repo transfer|archive" => REPOSITORY_EXPOSE,
        "gist create|new -p|--public" => REPOSITORY_EXPOSE,
        "auth token|git-credential" => TOKEN_PRINT,
        "auth status -t|--show-token" => TOKEN_PRINT,
        "config get *token" => TOKEN_PRINT,
        "variable get|export" if is_glab => SECRET_READ,
        "secret set|delete|remove" => SECRET_CHANGE,
        "ssh-key|gpg-key|deploy-key|token add|delete|create|revoke|rotate" => SECRET_CHANGE,
        "repo deploy-key add|delete" => SECRET_CHANGE,
        "auth logout" => SECRET_CHANGE,
    }
    "hub" | "tea" => {
        "pr|pulls merge" => PULL_REQUEST_MERGE,
        "release|releases create|edit|delete" => RELEASE,
        "delete" => REPOSITORY_DELETE,
    }
    "gt" => { "merge" => PULL_REQUEST_MERGE }
}

/// GitLab keeps secrets as variables; GitHub's variables are not secret.
fn is_glab(command: &ParsedCommand) -> bool {
    command.invocation.program == "glab"
}

/// Whether `git checkout` was given paths to overwrite, and not only a branch to switch to.
fn checks_out_paths(command: &ParsedCommand) -> bool {
    const PATHS: &str = ".|./*|../*|:/*|*/|*.ts|*.tsx|*.js|*.jsx|*.py|*.rs|*.go|*.rb|*.java|*.c|*.cpp|*.h|\
        *.md|*.json|*.yml|*.yaml|*.toml|*.lock|*.txt|*.css|*.html|*.sh|*.php";
    let args = &command.args;
    // Picking a side of a conflict in a named file loses nothing that is not in a commit.
    if args.has("--ours --theirs") {
        return false;
    }
    match args.separator {
        Some(before) => args.operands.len() > before,
        None => {
            args.operands.len() > 2
                || args
                    .operand(1)
                    .is_some_and(|only| only.contains('*') || one_of(PATHS, only))
        }
    }
}

/// False if every path after the subcommand is a folder that a build makes again.
fn names_more_than_build_output(command: &ParsedCommand) -> bool {
    const REGENERATED: &str =
        "build|dist|out|target|node_modules|coverage|tmp|obj|__pycache__|.next|.cache|.venv";
    let regenerated = |path: &str| {
        !path.contains("..") && path.split('/').any(|folder| one_of(REGENERATED, folder))
    };
    command.args.operands.len() == 1 || !command.operands_from(1).all(regenerated)
}
