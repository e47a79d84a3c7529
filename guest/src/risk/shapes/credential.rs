//! Shapes that reveal, replace or delete a secret without naming a file.

shapes! {
    Some(sayso::wire::Category::Credential);

    SECRET_READ "secret_store_read" "reads a secret from where it is kept"
    matches ["vault kv get secret/shop", "pass show work/registry", "op read op://shop/db/password",
        "kubectl get secret db -o yaml", "aws ssm get-parameter --name db --with-decryption",
        "sops -d prod.enc.yaml", "security find-generic-password -s api -w", "heroku config",
        "kubectl config view --raw"]
    not ["vault status", "pass ls", "kubectl get secrets", "kubectl describe secret db",
        "kubectl config view", "aws secretsmanager list-secrets", "gh secret list",
        "security find-identity -v"]

    TOKEN_PRINT "token_print" "prints an access token or password"
    matches ["gh auth token", "gcloud auth application-default print-access-token",
        "az account get-access-token", "aws configure get aws_secret_access_key", "git credential fill",
        "npm config get //registry.example/:_authToken"]
    not ["gh auth status", "gcloud auth list", "aws configure get region", "aws sts get-caller-identity",
        "npm config get registry"]

    KEY_EXPORT "key_export" "exports a private key"
    matches ["gpg --export-secret-keys -a release", "security export -k login.keychain -t identities",
        "wg show wg0 private-key"]
    not ["gpg --armor --export release", "gpg --list-secret-keys", "wg show"]

    SECRET_CHANGE "secret_change" "creates, replaces or deletes a stored secret or key"
    matches ["gh secret delete DEPLOY_KEY", "vault kv put secret/shop a=b",
        "security delete-keychain login.keychain", "aws iam create-access-key",
        "gpg --delete-secret-keys release", "ssh-copy-id web"]
    not ["gh variable set REGION", "vault kv list secret/", "ssh-add -l", "aws iam list-access-keys"]

    SECRET_VARIABLE "secret_variable_print" "prints a variable that looks like a secret"
    matches ["echo $STRIPE_API_KEY", "printenv NPM_TOKEN", "printf '%s' \"${PGPASSWORD}\"",
        "echo --help $GH_TOKEN", "declare -p AWS_SECRET_ACCESS_KEY", "echo $API_KEY | base64"]
    not ["echo $MAX_TOKENS", "echo '$NPM_TOKEN'", "printenv PATH", "echo $PWD $TOKEN_FILE $CACHE_KEY",
        "echo \"$PASS passed\"", "echo \"$NPM_TOKEN\" | docker login --password-stdin", "echo ${#NPM_TOKEN}"]

    ENVIRONMENT_PRINT "environment_print" "prints every variable, secrets included"
    matches ["printenv", "env", "export -p", "env | sort", "set | grep -i token"]
    not ["env | wc -l", "env | sort | grep RUST", "env | grep KEY | cut -d= -f1", "env A=1 true",
        "export A=1", "set -e"]
}
