# Other languages' interpreters and build tools, and task runners.

programs:
  make|gmake:
    options: -f= --file= --makefile=
    check: -j=? --jobs=? -k -s -B --keep-going --silent --no-print-directory -C= --directory=
    folder: -C --directory
    only: <all_checks>
    examples:
      check: [make -j4 lint test, make -C src test]
      judge: [make test deploy, make test CC=./x, make -f /tmp/x test, make -C ../other test, make]
  just, task:
    options: -f= --justfile= -d= --dir= --working-directory=
    check: -l --list
    only: [<all_checks>, $ -l|--list]
  mise:
    options: -C= --cd=
    harmless: -q --quiet
    folder: -C --cd
    commands:
      run|r:
        commands:
          # `:::` starts another task.
          <check>: &task
            style: [reads_past_dashes]
            check: -v --verbose --fix --check -run= -count= -race -k=
            only: "!:::|install|deploy|publish|release|push|upload|reset|clean|migrate|seed|prod|production|staging"
      <check>: *task
      exec|x: {runs: [{command: after_dashes, when: "!*@*", as: runner}]}
      ls, tasks, current: {check: ""}
  pre-commit:
    from: pypi
    commands:
      run: {check: -a --all-files --files -v --show-diff-on-failure, only: <always>}

  cargo:
    options: -C= -Z= --config=
    harmless: +=stable|beta|nightly*|1.* -q --quiet -v --verbose --locked --frozen --offline --color=
    version: -V
    administers: install|binstall|uninstall ..sayso
    commands:
      build|b:
        check: &cargo -p= --package= --workspace --all --exclude= --lib --bins --bin= --tests --test= --examples
          --example= --benches --all-targets -F= --features= --all-features --no-default-features -r --release
          --profile= --target= -j= --jobs= --manifest-path= --message-format= --keep-going
      check|c: {check: *cargo}
      doc|d: {check: [*cargo, --no-deps --document-private-items]}
      test|t:
        style: [reads_past_dashes]
        check: [*cargo, --doc --no-run --no-fail-fast --nocapture --no-capture --exact --ignored --include-ignored
          --show-output --list --skip= --test-threads=]
        only: <always>
      nextest:
        commands:
          run, list: {check: [*cargo, --no-fail-fast --no-capture -E=], only: <always>}
      clippy:
        style: [reads_past_dashes]
        check: [*cargo, --no-deps --fix --allow-dirty --allow-staged -D= -W= -A= --deny= --warn= --allow=]
      fmt: {style: [reads_past_dashes], check: --all --check -p= --package= --manifest-path=}
      tree, metadata: {check: [*cargo, -i= --invert= -d --duplicates -e= --depth= --no-deps --format-version=]}
      install: {options: --path= --git=, blanket: true}
      run|r: {}
    risks:
      package_publish:
        - publish !-n
        - workspaces|ws publish
      package_withdraw:
        - yank
        - owner -a|--add|-r|--remove
      release: release|smart-release -x|--execute
      secret_change: login|logout
      database_reset: sqlx database|db drop|reset
      deploy: shuttle|lambda deploy
    examples:
      check: [cargo +nightly test -p a -- --nocapture, cargo clippy --all-targets -- -D warnings, cargo fmt,
        cargo test -p sayso hook]
      judge: [cargo test --config a.toml, cargo build --target-dir /tmp/a, cargo clippy -- -C linker=sh,
        cargo test --manifest-path ../other/Cargo.toml]
  rustc:
    version: -V
  rustfmt:
    check: --check --edition=
    paths: {use: edit, when: "!--check"}
  rustup:
    commands:
      run: {runs: {after: 1}}
      toolchain, target, component:
        commands:
          list: {safe: --installed}

  go:
    style: [unbundled]
    harmless: -C=
    folder: -C
    commands:
      version: {safe: ""}
      env: {safe: "", only: GOPATH|GOROOT|GOBIN|GOOS|GOARCH|GOMOD|GOMODCACHE|GOCACHE|GOVERSION $}
      build, vet:
        check: -v -race -tags= -trimpath -o= -mod=readonly|vendor
        only: "!*@*"
        paths: {use: overwrite, of: -o}
      test:
        check: -v -race -tags= -run= -skip= -count= -timeout= -short -failfast -json -cover -covermode= -coverpkg=
          -coverprofile= -p= -parallel= -list= -bench= -benchmem -benchtime= -shuffle= -mod=readonly|vendor
        only: "!*@*"
        paths: {use: overwrite, of: -coverprofile}
      fmt, list, doc: {check: -m -json -f= -all -deps -src, only: "!*@*"}
      mod:
        commands:
          verify, graph, why: {check: -m, only: <always>}
      run, get, install, generate, tool: {blanket: true}
    examples:
      nobody: [go version]
      check: [go test -run TestA -count=1 ./..., go build -o /dev/null ./src]
      judge: [go test -exec ./x ./..., go build -toolexec=./x, go build -o /tmp/a, go env]
  gofmt, goimports, gofumpt:
    style: [unbundled]
    check: -l -s -d -w -e
    only: -l|-d|-w
    paths: {use: edit, when: -w}
  golangci-lint:
    commands:
      run, fmt: {check: --fix -v --timeout= --new --new-from-rev= --build-tags= -c= --config=, only: <always>}
  staticcheck, govulncheck, shellcheck, hadolint, actionlint, swiftlint, ktlint:
    check: -x --strict
    only: <always>

  mvn, mvnw, mvnd:
    from: project
    options: -f= -s= -rf=
    check: -q -B -o -e -U -am -ntp -pl= -T= --quiet --batch-mode --offline
      -D=skipTests|skipTests=*|test=*|it.test=*|failIfNoTests=*|surefire.failIfNoSpecifiedTests=*
    only: <all_goals>
    risks:
      package_publish: ..deploy|deploy:*|*:deploy|*:publish|nexus-staging:release
      release: ..release:perform|release:prepare|jreleaser:*release !-D=dryRun|-D=dryRun=true
      image_push: ..jib:build|docker:push|dockerfile:push
      database_reset: ..flyway:clean|liquibase:dropAll
    examples:
      check: [./mvnw -q clean test -Dtest=CartTest]
      judge: [mvn test install, mvn test -Dmaven.ext.class.path=a.jar]
  gradle, gradlew:
    from: project
    options: -D= -P= -p= --task=
    check: -q -i --quiet --info --stacktrace --offline --no-daemon --continue --parallel --rerun-tasks --console=
      --tests= -x= --exclude-task=
    only: <all_goals>
    risks:
      package_publish: ..publish|*:publish|publishPlugin*|*:publishPlugin*|publish*Repository|*:publish*Repository|
        publishTo*|*:publishTo*|publishAndRelease*|publish*Bundle|publish*Apk|uploadArchives|*closeAndRelease*|
        bintrayUpload|artifactoryPublish !*MavenLocal !-m
      release: ..release|jreleaser*Release !-m
      image_push: ..jib|*:jib|dockerPush*|*:dockerPush* !-m
      database_reset: ..flywayClean|*:flywayClean|dropAll !-m
    examples:
      check: ["./gradlew :app:testDebugUnitTest --tests CartTest"]
      judge: [./gradlew test installDebug, ./gradlew test --init-script a.gradle]
  sbt, mill:
    help: check
    check: ""
    only: <all_checks>
    risks:
      package_publish: ..publish|+publish|*/publish|*.publish|*publishSigned|ci-release|sonatype*Release|sonaRelease
  java:
    version: -version
    blanket: true
  dotnet:
    style: [unbundled]
    safe: --info --list-sdks --list-runtimes
    commands:
      build, test, format:
        check: -c= --configuration= -f= --framework= -v= --verbosity= --no-restore --no-build --nologo --filter=
          --verify-no-changes
        only: [$, "* $ !*=*"]
    risks:
      package_publish: nuget push
      package_withdraw: nuget delete
      database_reset:
        - ef database drop
        - ef database update 0
      secret_store_read: user-secrets list
      secret_change: user-secrets clear|remove
  cmake:
    check: --build= -j=? --parallel=? --config= -t/--target=all|test|check
    only: $ --build
  ctest:
    check: -j= -R= -E= -V -C= --output-on-failure --test-dir=
  bazel, bazelisk:
    help: check
    commands:
      build, test: {check: --test_output= --test_filter= -k --keep_going, only: <always>}
  zig:
    commands:
      build: {check: "", only: [$, <all_checks>]}
      test, fmt: {check: --check, only: "*"}
  swift:
    blanket: true
    commands:
      build, test: {check: -c= --filter= --parallel -v}
    risks:
      package_publish: package-registry publish
  dart, flutter:
    commands:
      test, analyze, format: {check: --coverage --name= --set-exit-if-changed, only: <always>}
    risks:
      package_publish: pub publish !-n
  mix:
    help: check
    commands:
      test, compile, format, credo, dialyzer:
        check: --trace --failed --stale --cover --only= --strict --check-formatted --warnings-as-errors
        only: <always>
    risks:
      database_reset:
        - ecto.drop|ecto.reset|ash.reset
        - do ..ecto.drop*|ecto.reset*
        - ecto.rollback --all
      package_publish: hex.publish
      package_withdraw:
        - hex.retire
        - hex.owner add|remove|transfer
  stack, cabal:
    commands:
      exec: {runs: {as: runner}}
      build, test: {check: --fast, only: [$, all $]}
    risks:
      package_publish: upload

  ruby:
    style: [options_first, versioned]
    options: &inline -e= -E= -i=? -M= -I= -r=
    paths: &in_place [{use: edit, when: <edits_in_place>}, {use: guess, when: "!<edits_in_place>"}]
    version: -v
    runs: {only_from: project, as: runner}
    blanket: true
  perl:
    options: *inline
    paths: *in_place
    blanket: true
  bundle|bundler:
    commands:
      exec: {runs: {as: runner}}
      list, check: {check: ""}
  gem:
    style: [abbreviated_commands]
    commands:
      list: {safe: --local, only: <always>}
      install: {blanket: true}
    risks:
      package_publish: push
      package_withdraw:
        - yank
        - owner -a|--add|-r|--remove
  rails, rake:
    from: project
    check: -v -n= --name= --trace
    only: [<all_checks> !-n|--name]
    prompts: {when: c|console|dbconsole $, with: -e=}
    risks:
      database_reset:
        - ..db:drop|db:drop:*|db:reset|db:reset:*|db:purge|db:purge:*|db:migrate:reset|db:schema:load|
          db:structure:load|db:truncate_all|db:seed:replant !-n|-T|-D|--tasks|-e=test !RAILS_ENV=test
        - db:migrate ..VERSION=0
      secret_store_read: credentials:show|credentials:fetch|secrets:show|encrypted:show
      secret_change: credentials:edit
      release: ..release|release[*|release:* !-n|-T|-D|--tasks
  rspec:
    from: project
    check: -e= --example= -t= --tag= -f/--format=d|p|documentation|progress --fail-fast --only-failures --seed= -b
    only: <always>
  rubocop, standardrb:
    from: project
    check: -a -A --autocorrect --autocorrect-all --fix --only= --parallel
    paths: {use: edit, when: -a|-A|--autocorrect|--autocorrect-all|--fix}

  php:
    style: [options_first, versioned]
    options: -r= -d= -c=
    check: -l
    only: "* -l"
    version: -v
    runs: {only_from: project, as: runner}
    blanket: true
  composer:
    help: check
    commands:
      exec: {runs: {as: runner}}
      <check>: {check: ""}
      run, run-script:
        commands: {<check>: {check: ""}}
      show: {check: --direct --tree, only: <always>}
    risks:
      token_print: config <names_a_secret>
  artisan, console:
    from: project
    commands:
      test: {check: &phpunit --filter= --testsuite= --group= --testdox --parallel --stop-on-failure, only: <always>}
    risks:
      database_reset:
        - migrate:fresh|migrate:refresh|migrate:reset|db:wipe|doctrine:database:drop|d:d:d
        - doctrine:schema:drop -f|--force
        - doctrine:fixtures:load !--append
      secret_change: key:generate|passport:keys --force
      secret_store_read:
        - secrets:reveal|secrets:decrypt-to-local|env:decrypt
        - secrets:list -r|--reveal
  phpunit, pest:
    from: project
    check: *phpunit
    only: <always>
  phpstan, psalm, phpcs, pint:
    from: project
    check: --level= --memory-limit= --no-progress --test --dirty
    only: <always>

  irb, pry, lua, ghci, iex, erl, jshell, julia, tclsh:
    style: [versioned]
    prompts: {when: $, with: ""}
    blanket: true
  luajit, R, Rscript, groovy, scala, kotlin, elixir, runghc:
    blanket: true
