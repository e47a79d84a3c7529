# JavaScript: runtimes, package managers, and the tools that test, lint and build.

shared:
  tests: &tests --run --coverage --no-coverage --ci --silent --verbose --bail=? -t= --testNamePattern= --grep= -g=
    --runInBand --passWithNoTests --testPathPattern= --testPathPatterns= --maxWorkers= --workers= --timeout=
    --testTimeout= -u --update --updateSnapshot --no-cache --forceExit --detectOpenHandles --project= --no-color
    --no-watch --watch=?false --watchAll=?false --changed --onlyChanged --findRelatedTests --runTestsByPath --json
    --reporter=verbose|dot|json|basic|default|list|line|spec|min|tap|junit
  # A package script with a check's name. What follows the name goes to whatever tool the script runs.
  script: &script
    style: [reads_past_dashes]
    check: [*tests, --fix --write --check --quiet --max-warnings= --noEmit --pretty --if-present]
    only: "!install|deploy|publish|release|push|upload|reset|clean|migrate|seed|prod|production|staging"
    paths: {use: edit, when: --fix|--write}
  fetch: &fetch -p= --package= -c= --call= --registry=
  program: &program {only_from: npm, as: runner}

programs:
  node|nodejs:
    style: [options_first, versioned]
    options: -e= --eval= -p= --print= --import= --loader= -r= --require= --env-file= --run=
    check: --test --check -c --test-name-pattern= --test-only --test-reporter=spec|tap|dot --no-warnings
      --experimental-strip-types
    only: --test|--check|-c
    version: -v
    runs: {only_from: project, as: runner}
    prompts: &prompt {when: [$, "- $"], with: -i --interactive -r= --require=}
    blanket: true
    examples:
      nobody: [node --version, node -v]
      check: [node --test src]
      judge: [node main.js, node --test -r ../x.js]
  ts-node, tsx:
    prompts: *prompt
    blanket: true
  deno:
    prompts: {when: [$, repl $], with: -A --allow-all}
    commands:
      # `npm:name` and its kin are fetched.
      test, lint, check: {check: -A --allow-read --allow-env --filter= --no-check --parallel, only: "!*:*"}
      fmt: {check: --check, paths: {use: edit, when: "!--check"}}
      task:
        commands: {<check>: *script}
      run, eval, install: {blanket: true}
    risks:
      package_publish: publish
    examples:
      check: [deno test -A src]
      judge: ["deno test -A npm:evil"]

  npx, pnpx, bunx:
    options: [*fetch, --prefix= --cwd=]
    harmless: -y --yes --no-install --no --bun -q --quiet --silent -w= --workspace=
    runs: &fetches {script: -c --call, as: runner, fetches: npm}
    examples:
      check: [npx tsc --noEmit, bunx --bun biome check src]
      judge: [npx ls, npx make test, npx -p evil jest, npx jest@1.0.0]
  npm|cnpm:
    style: [abbreviated_commands]
    options: -C= --registry= --tag= --otp= --loglevel= -g/--global -D/--save-dev
    harmless: -s --silent --prefix= -w= --workspace= --workspaces --if-present
    folder: --prefix -C
    version: -v
    commands:
      test|t|tst: *script
      run|run-script|rum|urn:
        safe: ""
        commands: {<check>: *script}
      exec|x: {options: *fetch, harmless: -y --yes --no, runs: *fetches}
      ls|list|ll|la: {safe: -g --global -a --all --depth= --json --omit= --parseable, only: <always>}
      explain|why: {safe: --json, only: "*"}
      outdated: {safe: --json --long}
      root, prefix: {safe: -g --global}
      # Anything but a package's name would be fetched from wherever it says.
      view|info|show|v: {safe: --json, only: ["* !*:*|*/*|.*|*@.*", "@* !*:*|*/*/*|@*@*"]}
      install|i|in|ins|inst|insta|instal|isntall|add: {blanket: true}
      uninstall|un|unlink|remove|rm|r: {}
      update|up|upgrade: {}
      ci|clean-install|ic: {}
      init|create: {blanket: true}
      config|c: {blanket: true}
    risks:
      package_publish:
        - publish|pub
        - recursive publish
      package_withdraw:
        - unpublish|deprecate|undeprecate
        - dist-tag|dist-tags|owner|author add|set|rm|remove
        - access set|grant|revoke|public|restricted
      secret_change:
        - token create|revoke|delete|rm
        - config|c set|delete <names_a_secret>
      token_print:
        - config|c get <names_a_secret>
        - get <names_a_secret>
    examples:
      nobody: [npm ls --depth=0, npm view react version]
      check: [npm test, npm run lint:fix, npm --prefix src test -- --run a.test.ts, CI=1 npm run build]
      judge: [npm run deploy, npm run test:db:reset, npm test --script-shell=./x, npm --prefix ../other test,
        npm view https://example.com/a.tgz]
      human: [npm publ]
  pnpm:
    options: --prefix= --registry= --tag= --otp= -g/--global
    harmless: -s --silent -r --recursive -w --workspace-root --parallel --stream --if-present -F= --filter= -C= --dir=
    folder: -C --dir --prefix
    version: -v
    runs: *program
    commands:
      <check>: *script
      run|run-script: &run
        runs: *program
        commands: {<check>: *script}
      exec: {runs: {as: runner}}
      dlx: {options: *fetch, runs: *fetches}
      # It loads the project's `.pnpmfile.cjs` first.
      list|ls: {check: --depth= --json --prod --dev --long, only: <always>}
      why, outdated: {check: --depth= --json, only: <always>}
      install|i: {blanket: true}
      add, create: {blanket: true}
    risks:
      package_publish:
        - publish|pub
        - recursive publish
      package_withdraw:
        - unpublish|deprecate|undeprecate
        - dist-tag|dist-tags|owner|author add|set|rm|remove
        - access set|grant|revoke|public|restricted
      secret_change:
        - token create|revoke|delete|rm
        - config|c set|delete <names_a_secret>
      token_print:
        - config|c get <names_a_secret>
        - get <names_a_secret>
    examples:
      check: [pnpm --filter web test, pnpm -s check-types, pnpm exec tsc -p src, pnpm biome check .]
      judge: [pnpm -g add test, pnpm dlx cargo test, pnpm deploy]
  yarn:
    harmless: -s --silent --cwd=
    folder: --cwd
    # A project can bring its own copy of Yarn.
    help: check
    runs: *program
    commands:
      <check>: *script
      run: *run
      workspace: {runs: {after: 1, program: yarn, as: runner}}
      exec: {runs: {as: runner}}
      dlx: {options: *fetch, runs: *fetches}
      list, why: {check: --depth= --json --pattern=, only: <always>}
      install, add, create: {blanket: true}
    risks:
      package_publish:
        - publish
        - npm publish
        - workspace * publish
        - workspaces foreach publish
        - workspace|workspaces ..npm publish
      package_withdraw:
        - owner|tag add|remove|rm
        - npm tag add|remove
      token_print: config get <names_a_secret>
    examples:
      check: [yarn lint, yarn workspace web test]
  bun:
    options: -e= --eval= -p= --print= -r= --preload= --registry= --tag= --otp=
    harmless: --silent -b --bun --if-present -F= --filter= --cwd=
    folder: --cwd
    version: -v
    runs: *program
    blanket: true
    commands:
      <check>: *script
      run: *run
      test:
        check: -t= --test-name-pattern= --timeout= --bail=? --coverage -u --update-snapshots --only --todo
          --rerun-each= --verbose --dots --only-failures
        only: <always>
      # With a filter it is each package's script, and otherwise Bun's own bundler.
      build: {check: "", only: $ -F|--filter}
      x: {options: *fetch, runs: *fetches}
      pm:
        commands:
          ls: {safe: --all}
      install|i: {blanket: true}
      add, create: {blanket: true}
    risks:
      package_publish:
        - publish|pub
        - recursive publish
      package_withdraw:
        - unpublish|deprecate|undeprecate
        - dist-tag|dist-tags|owner|author add|set|rm|remove
        - access set|grant|revoke|public|restricted
      secret_change:
        - token create|revoke|delete|rm
        - config|c set|delete <names_a_secret>
      token_print:
        - config|c get <names_a_secret>
        - get <names_a_secret>

  jest, mocha, ava:
    help: check
    from: npm
    check: [*tests, -i -c= --config= --listTests --recursive --exit]
    only: <always>
  vitest:
    from: npm
    check: [*tests, -c= --config= --dir= --typecheck --no-file-parallelism]
    only: "!init|watch|dev"
  playwright:
    from: npm
    commands:
      test: {check: [*tests, -c= --config= --list --retries= --last-failed], only: <always>}
  tsc, tsgo, vue-tsc:
    from: npm
    style: [unbundled]
    check: --noEmit -p= --project= -b --build --pretty --skipLibCheck --strict --incremental --showConfig
      --listFiles --noUnusedLocals --noUnusedParameters --esModuleInterop --target= --module= --moduleResolution=
      --jsx= --lib= --declaration --emitDeclarationOnly --outDir= --force --verbose
    only: <always>
    paths: {use: fill, of: --outDir}
    version: -v
  eslint, oxlint, stylelint, markdownlint, markdownlint-cli2:
    help: check
    from: npm
    check: --fix --fix-dry-run --quiet --cache --ext= --max-warnings= -c= --config= --no-color --no-warn-ignored
      --no-error-on-unmatched-pattern --report-unused-disable-directives -f/--format=json|compact|stylish|unix
    paths: {use: edit, when: --fix}
  prettier:
    from: npm
    check: -c --check -w --write -l --list-different -u --ignore-unknown --cache --config= --ignore-path= --log-level=
    # Otherwise it prints the files.
    only: -c|--check|-w|--write|-l|--list-different
    paths: {use: edit, when: -w|--write}
    examples:
      check: [prettier --write ., node_modules/.bin/prettier -c src]
      judge: [prettier --write ../other, /tmp/node_modules/.bin/prettier -c src]
      human: [prettier --write .github/workflows/ci.yml]
  biome:
    from: npm
    package: "@biomejs/biome"
    commands:
      check, lint, format, ci:
        check: --write --fix --unsafe --apply --verbose --staged --changed --max-diagnostics= --diagnostic-level=
          --reporter= --colors= --error-on-warnings --no-errors-on-unmatched
        paths: {use: edit, when: --write|--fix|--apply}
  knip, svelte-check, tsup:
    from: npm
    check: --no-progress --tsconfig=
  vite, next, astro, nuxt, nuxi, rollup, webpack, react-scripts:
    help: check
    from: npm
    commands:
      build, lint, check, typecheck, test: {check: --mode=development|test --no-lint --watchAll=?false}
  turbo:
    help: check
    from: npm
    check: &turbo -F= --filter= --force --continue --concurrency= --affected --output-logs=
    only: <all_checks>
    commands:
      run: {check: *turbo, only: <all_checks>}
  nx:
    from: npm
    help: check
    commands:
      test, lint, build, typecheck: {check: --skip-nx-cache --verbose, only: [$, "* $"]}
      run-many, affected:
        check: -t/--target/--targets=test|lint|build|typecheck --all --skip-nx-cache --parallel=? --base=
        only: $ -t|--target|--targets
    risks:
      release: release !version|changelog|plan|plan:check !--skip-publish|-d
  ng:
    from: npm
    package: "@angular/cli"
    help: check
    commands:
      test, lint, build: {check: --watch=?false --no-watch --include= --browsers=ChromeHeadless}
    risks:
      deploy:
        - deploy
        - cloud deploy
      cloud_delete: app|apps|project|dataset|volume delete|destroy
