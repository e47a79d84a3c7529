# Secret stores, password managers and key rings.

programs:
  typeset:
    risks:
      secret_variable_print: -p <prints_a_secret_by_name>
      environment_print: "!* !-f|-F <lists_secrets>"
  vault, bao:
    style: [unbundled]
    risks:
      secret_store_read:
        - read|unwrap !sys/*
        - kv get
      token_print:
        - print token
        - token create|lookup
      secret_change:
        - write|delete
        - kv put|patch|delete|destroy|rollback
        - kv metadata delete
        - token|lease|secrets|auth revoke|disable
        - operator seal|rekey|rotate|generate-root|init
  pass, gopass, passage:
    risks:
      secret_change: insert|add|edit|generate|rm|remove|delete|mv|rename
      secret_store_read:
        - show|grep|otp|cat
        - "* !ls|list|find|search|init|git|version|sync|insert|add|edit|generate|rm|remove|delete|mv|rename"
  bw, rbw, bws, lpass, keepassxc-cli, dcli:
    risks:
      secret_store_read:
        - get|show|export|clip|password !template
        - list items
        - secret get|list
      token_print: unlock --raw
      secret_change: ..delete|rm|edit
  chamber, credstash, berglas, teller, summon, envchain:
    risks:
      secret_store_read: read|get|getall|export|env|access|show
      secret_change: write|put|delete|update
  akeyless, conjur, ksm, keeper:
    risks:
      secret_store_read:
        - get-secret-value|get-dynamic-secret-value|get
        - variable|secret get
      secret_change: delete-item|update-secret-val
  kubeseal:
    risks:
      secret_store_read: --recovery-unseal
  saml2aws, granted, aws-sso:
    risks:
      token_print: script|credential-process|eval
  sops:
    risks:
      secret_store_read:
        - -d|--decrypt
        - decrypt
  ansible-vault, ejson, eyaml:
    risks:
      secret_store_read: view|decrypt
      secret_change: rekey
  dotenv-vault:
    risks:
      secret_store_read: get|decrypt|keypair|keys
  systemd-creds:
    risks:
      secret_store_read: decrypt|cat
  security:
    commands:
      unlock-keychain, create-keychain: {secrets: {value: -p}}
      add-generic-password, add-internet-password: {secrets: {value: -w}}
    risks:
      secret_store_read:
        - find-generic-password|find-internet-password -w|-g
        - dump-keychain
      key_export: export
      secret_change: delete-*|add-generic-password|add-internet-password|set-keychain-password|unlock-keychain
      security_switch:
        - add-trusted-cert|remove-trusted-cert
        - authorizationdb write|remove
  secret-tool, keyring, keyctl:
    risks:
      secret_store_read: lookup|search|get|read|print|pipe
      secret_change: store|set|clear|del|purge|revoke
  kwallet-query:
    risks:
      secret_store_read: -r|--read-password
  age, rage:
    options: -i= --identity= -o=
    risks:
      secret_store_read: -d|--decrypt <names_a_file_of_secrets>
  gpg, gpg2:
    risks:
      secret_store_read: -d|--decrypt <names_a_file_of_secrets>
      key_export: --export-secret-keys|--export-secret-key|--export-secret-subkeys|--export-secret-ssh-key
      secret_change: --delete-secret-keys|--delete-secret-key|--delete-secret-and-public-key|
        --delete-secret-and-public-keys|--passwd|--change-passphrase
  ssh-add:
    paths: []
    risks:
      secret_change: -D|-d
  ssh-copy-id:
    paths: []
    risks:
      secret_change: "* !-n"
  wg:
    risks:
      key_export:
        - showconf
        - show ..private-key|preshared-keys|dump
  keytool:
    style: [unbundled]
    paths: []
    risks:
      secret_change: -delete|-storepasswd|-keypasswd
  certbot:
    risks:
      secret_change: revoke|delete
  git-credential-manager, git-credential-osxkeychain, docker-credential-desktop:
    risks: &git_credential_manager
      token_print: get
      secret_change: erase|store
  docker-credential-osxkeychain, docker-credential-pass, docker-credential-secretservice:
    risks: *git_credential_manager
  docker-credential-ecr-login, docker-credential-gcloud:
    risks: *git_credential_manager
  getent:
    risks:
      secret_store_read: shadow|gshadow
  stripe:
    risks:
      secret_store_read: config --list
  openssl:
    style: [unbundled]
    options: -in= -out= -keyout=
    paths:
      # Asked for a certificate or a public key, it shows nothing private.
      - {use: read, of: -in, when: "!x509|req|crl|verify !-pubout|-pubin"}
      - {use: overwrite, of: -out -keyout}
    secrets: {value: -k -K}
  ssh-keygen:
    options: -f= -t= -b= -C= -N= -P= -E= -F= -R= -Y=
    paths: {use: overwrite, of: -f, when: "!-l|-y|-e|-F|-R|-L|-B|-Y|-H"}
    secrets: {value: -N -P}
