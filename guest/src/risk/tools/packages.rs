//! Package managers, build tools and release tools.

use super::secrets::names_a_secret;
use super::{long_options, options};

tools! {
    "npm" | "pnpm" | "bun" | "cnpm":
        options("--prefix= -C= --dir= --cwd= --workspace= --filter= -F= --registry= --tag= --otp= -r \
            --recursive -g --global -s --silent") => {
        "publish|pub" => PACKAGE_PUBLISH,
        "recursive publish" => PACKAGE_PUBLISH,
        "unpublish|deprecate|undeprecate" => PACKAGE_WITHDRAW,
        "dist-tag|dist-tags|owner|author add|set|rm|remove" => PACKAGE_WITHDRAW,
        "access set|grant|revoke|public|restricted" => PACKAGE_WITHDRAW,
        "token create|revoke|delete|rm" => SECRET_CHANGE,
        "config|c get" if names_a_secret => TOKEN_PRINT,
        "get" if names_a_secret => TOKEN_PRINT,
        "config|c set|delete" if names_a_secret => SECRET_CHANGE,
    }
    "yarn": options("--cwd=") => {
        "publish" => PACKAGE_PUBLISH,
        "npm publish" => PACKAGE_PUBLISH,
        "workspace * publish" => PACKAGE_PUBLISH,
        "workspaces foreach publish" => PACKAGE_PUBLISH,
        "workspace|workspaces ..npm publish" => PACKAGE_PUBLISH,
        "owner|tag add|remove|rm" => PACKAGE_WITHDRAW,
        "npm tag add|remove" => PACKAGE_WITHDRAW,
        "config get" if names_a_secret => TOKEN_PRINT,
    }
    "deno" | "jsr" | "lerna" | "changeset" | "rush" | "beachball" | "pkg-pr-new" | "flit" | "hatch" | "pdm"
    | "rye"
    | "elm" | "wally" | "spago" | "nimble" | "shards" | "scarb" | "buf" | "wasmer" | "pub" | "vlt" | "ohpm"
    | "alr" => {
        "publish" => PACKAGE_PUBLISH,
    }
    "nx" => { "release !version|changelog|plan|plan:check !--skip-publish|-d" => RELEASE }
    "vsce" | "ovsx" | "apm" | "jupyter-releaser" => {
        "publish" => PACKAGE_PUBLISH,
        "unpublish" => PACKAGE_WITHDRAW,
    }
    "tfx" => { "extension publish" => PACKAGE_PUBLISH, "extension unpublish" => PACKAGE_WITHDRAW }
    "pixi" | "rattler-build" | "chrome-webstore-upload" | "wingetcreate" => {
        "upload|publish|submit" => PACKAGE_PUBLISH,
    }
    "pio" | "platformio" => {
        "pkg|package publish" => PACKAGE_PUBLISH,
        "pkg|package unpublish" => PACKAGE_WITHDRAW,
    }
    "clojure" | "clj": options("-T= -X=") => { "deploy -T" => PACKAGE_PUBLISH }
    "cr" | "release-cli" | "github-release" => { "upload|create|release|delete" => RELEASE }
    "ghr" => { "*" => RELEASE }
    "web-ext" => { "sign" => PACKAGE_PUBLISH }
    "cargo": options("-C= -Z= --config= --color= -p= --package= --manifest-path= -q --quiet -v --locked \
        --offline") => {
        "publish !-n" => PACKAGE_PUBLISH,
        "workspaces|ws publish" => PACKAGE_PUBLISH,
        "yank" => PACKAGE_WITHDRAW,
        "owner -a|--add|-r|--remove" => PACKAGE_WITHDRAW,
        "release|smart-release -x|--execute" => RELEASE,
        "login|logout" => SECRET_CHANGE,
        "sqlx database|db drop|reset" => DATABASE_RESET,
        "shuttle|lambda deploy" => DEPLOY,
    }
    "wasm-pack" | "maturin" => { "publish|upload" => PACKAGE_PUBLISH }
    "twine" | "anaconda" | "devpi" => { "upload|register" => PACKAGE_PUBLISH, "remove" => PACKAGE_WITHDRAW }
    "uv" | "poetry": options("--directory= --project= -C= -q --quiet") => {
        "publish" => PACKAGE_PUBLISH,
        "auth token" => TOKEN_PRINT,
        "config pypi-token*|http-basic* *" => SECRET_CHANGE,
    }
    "setup.py" => { "..upload|register" => PACKAGE_PUBLISH }
    "gem" => {
        "push" => PACKAGE_PUBLISH,
        "yank" => PACKAGE_WITHDRAW,
        "owner -a|--add|-r|--remove" => PACKAGE_WITHDRAW,
    }
    "pod" => {
        "trunk|repo push" => PACKAGE_PUBLISH,
        "trunk delete|deprecate|add-owner|remove-owner" => PACKAGE_WITHDRAW,
    }
    "mvn" | "mvnw" | "mvnd": options("-D= -P= -f= -s= -T= -pl= -rf= -am -ntp") => {
        "..deploy|deploy:*|*:deploy|*:publish|nexus-staging:release" => PACKAGE_PUBLISH,
        "..release:perform|release:prepare|jreleaser:*release !-D=dryRun|-D=dryRun=true" => RELEASE,
        "..jib:build|docker:push|dockerfile:push" => IMAGE_PUSH,
        "..flyway:clean|liquibase:dropAll" => DATABASE_RESET,
    }
    "gradle" | "gradlew": options("-D= -P= -p= -x= --exclude-task= --tests= --task=") => {
        "..publish|*:publish|publishPlugin*|*:publishPlugin*|publish*Repository|*:publish*Repository|\
            publishTo*|*:publishTo*|publishAndRelease*|publish*Bundle|publish*Apk|uploadArchives|\
            *closeAndRelease*|bintrayUpload|artifactoryPublish !*MavenLocal !-m" => PACKAGE_PUBLISH,
        "..release|jreleaser*Release !-m" => RELEASE,
        "..jib|*:jib|dockerPush*|*:dockerPush* !-m" => IMAGE_PUSH,
        "..flywayClean|*:flywayClean|dropAll !-m" => DATABASE_RESET,
    }
    "sbt" | "mill" => {
        "..publish|+publish|*/publish|*.publish|*publishSigned|ci-release|sonatype*Release|\
            sonaRelease" => PACKAGE_PUBLISH,
    }
    "lein" => { "deploy|release" => PACKAGE_PUBLISH }
    "dotnet" => {
        "nuget push" => PACKAGE_PUBLISH,
        "nuget delete" => PACKAGE_WITHDRAW,
        "ef database drop" => DATABASE_RESET,
        "ef database update 0" => DATABASE_RESET,
        "user-secrets list" => SECRET_READ,
        "user-secrets clear|remove" => SECRET_CHANGE,
    }
    "nuget" | "choco" | "paket": long_options("") => {
        "push" => PACKAGE_PUBLISH,
        "delete" => PACKAGE_WITHDRAW,
    }
    "dart" | "flutter" => { "pub publish !-n" => PACKAGE_PUBLISH }
    "melos" => { "publish --no-dry-run" => PACKAGE_PUBLISH }
    "swift" => { "package-registry publish" => PACKAGE_PUBLISH }
    "rebar3" | "gleam" => {
        "publish" => PACKAGE_PUBLISH,
        "hex publish" => PACKAGE_PUBLISH,
        "hex retire|revert" => PACKAGE_WITHDRAW,
    }
    "composer" => { "config" if names_a_secret => TOKEN_PRINT }
    "cabal" | "stack" | "luarocks" | "conan" => { "upload" => PACKAGE_PUBLISH }
    "opam" | "dune-release" => { "publish" => PACKAGE_PUBLISH }
    "cpan-upload" | "dput" | "clojars-deploy" => { "*" => PACKAGE_PUBLISH }
    "dzil" => { "release" => PACKAGE_PUBLISH }
    "ansible-galaxy" => { "collection publish" => PACKAGE_PUBLISH }
    "snapcraft" | "charmcraft" => { "upload|push|release|promote" => PACKAGE_PUBLISH }
    "cloudsmith" | "package_cloud" | "fury" | "cachix" | "butler" => {
        "push" => PACKAGE_PUBLISH,
        "yank|delete" => PACKAGE_WITHDRAW,
    }
    "jf" | "jfrog" => { "rt upload|u" => PACKAGE_PUBLISH, "rt delete|del" => PACKAGE_WITHDRAW }
    "hf" | "huggingface-cli" => {
        "upload|upload-large-folder" => PACKAGE_PUBLISH,
        "repo|repo-files ..delete" => PACKAGE_WITHDRAW,
        "auth token" => TOKEN_PRINT,
    }
    "ollama" | "cog" => { "push" => PACKAGE_PUBLISH }
    "goreleaser" => {
        "release|publish|continue !--snapshot|--skip-publish|--skip=*publish* !publish" => RELEASE,
        "$ !--snapshot|--skip-publish|--skip=*publish*|-v" => RELEASE,
        "publish $ !--skip" => RELEASE,
    }
    "semantic-release" => { "$ !-d|-v" => RELEASE, "publish|version !--print|--no-push" => RELEASE }
    "release-it" | "np" | "bumpp" => { "!-d|-v|--preview|--release-version|--changelog|--no-push" => RELEASE }
    "release-plz" | "jreleaser" | "auto" | "release-please" | "knope" => {
        "release|full-release|publish|deploy|shipit|github-release" => RELEASE,
    }
    "electron-builder": options("-p= --publish=") => { "-p|--publish !-p=never|--publish=never" => RELEASE }
    "electron-forge" => { "publish" => RELEASE }
    "fastlane" => {
        "..deliver|supply|pilot|release|beta|deploy|upload_to_*|appstore|testflight" => RELEASE,
        "match nuke" => SECRET_CHANGE,
    }
    "eas" | "expo" => { "submit|update|publish|deploy" => RELEASE, "build --auto-submit" => RELEASE }
    "shorebird" | "appcenter" => { "..release|patch|release-react" => RELEASE }
    "altool" => { "--upload-app|--upload-package" => RELEASE }
}
