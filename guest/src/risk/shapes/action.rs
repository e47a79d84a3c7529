//! Shapes that are no risk in themselves, but are an action that no agent holds an allow for.

shapes! {
    None;

    PULL_REQUEST_MERGE "pull_request_merge" as Merge "merges a pull request"
    matches ["gh pr merge 12 --squash", "gh -R acme/api pr merge --auto", "glab mr merge 4",
        "gh api -X PUT repos/acme/api/pulls/3/merge", "az repos pr update --id 3 --status completed"]
    not ["git merge main", "git pull", "gh pr merge 12 --disable-auto", "gh pr create --title merge",
        "gh api repos/acme/api/pulls/3/merge"]
}
