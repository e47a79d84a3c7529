# Which scripts and targets are a project's checks, and which settings may stand before a command.

# A name is split at `:`, `_` and `-`. It must start with one of these words...
check_words: test tests spec specs e2e lint lints check checks typecheck typechecks typing types tsc mypy pyright
  build compile fmt format prettier eslint biome stylelint ruff clippy vet verify validate coverage cov unit
  pytest vitest jest rubocop analyze analyse

# ...which may follow these, as in `css:build`...
check_subjects: type code css style styles docs js ts py go rust ui web app api client server frontend backend
  integration

# ...and no part of it may be one of these.
never_check_words: "*deploy* *publish* *release* *reset* *install* *upload* *push* *prod* *staging* stage staged
  *migrat* *seed* *clean* *drop* *delete* *remove* *destroy* *wipe* *nuke* *purge* *prune* *clear* *flush* *erase*
  *teardown* *truncate* *ship* *promote* *rollback* *rollout* *provision* *bootstrap* *setup* *upgrade* *bump*
  *commit* *sync* *apply* *submit* *send* *notify* *secret* *docker* *kill* *remote* *live* *sudo* *infra*
  *terraform* *cloud* *image* *container* *flash* *restore* *database* *fresh* *merge* and then db rm up down tag
  init login start serve run link deps aws gcp k8s"

harmless_settings: CI=* NO_COLOR=* FORCE_COLOR=* CLICOLOR=* CLICOLOR_FORCE=* TERM=dumb|xterm* COLUMNS=* LINES=*
  LANG=C|C.*|POSIX|en_* LC_ALL=C|C.*|POSIX|en_* LC_COLLATE=C TZ=UTC PAGER=cat GIT_PAGER=cat GH_PAGER=cat
  GIT_TERMINAL_PROMPT=0 GIT_OPTIONAL_LOCKS=0 GIT_EDITOR=true GH_PROMPT_DISABLED=* DO_NOT_TRACK=*
  NODE_ENV=test|development NODE_NO_WARNINGS=* NEXT_TELEMETRY_DISABLED=* RAILS_ENV=test RACK_ENV=test MIX_ENV=test
  APP_ENV=test|testing PYTHONUNBUFFERED=* PYTHONDONTWRITEBYTECODE=* PYTHONHASHSEED=* PYTHONUTF8=*
  RUST_BACKTRACE=* RUST_LOG=* RUST_TEST_THREADS=* CARGO_TERM_COLOR=* CARGO_INCREMENTAL=* CGO_ENABLED=* GOOS=*
  GOARCH=* GOMAXPROCS=* DOTNET_CLI_TELEMETRY_OPTOUT=* DOTNET_NOLOGO=*
