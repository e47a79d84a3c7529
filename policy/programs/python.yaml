# Python: interpreters, environments, and the tools that test, lint and build.

shared:
  options: &options -p= --python= --with= --with-requirements= --from= --spec= --project= --env-file= --index= -P= -e=
    --environment=
  run: &run {options: *options, runs: {as: runner}}
  listing: &listing --format= --outdated -o -e --editable -v --verbose -f --files --tree --top-level
  shell: &shell {when: shell $, with: ""}

programs:
  python, pypy, py:
    style: [options_first, versioned]
    options: -c=
    harmless: -m= -B -E -I -O -q -s -u -W=error|ignore|default -X=dev|utf8|faulthandler
    version: -V
    runs:
      - {command: nothing, starts_at: -m, when: "!-c", as: runner}
      - {only_from: project, when: "!-c", as: runner}
    prompts:
      - {when: [$, "- $"], with: -B -E -i -I -O -q -s -S -u -W= -X=}
      # The prompt comes after the script.
      - {when: -i}
    blanket: true
    examples:
      nobody: [python3 --version]
      check: [python3.12 -m pytest -x, .venv/bin/python -m mypy src, python manage.py test]
      judge: [python3 main.py, python3 -m ls -z, python3 -c pass -m pytest]
  ipython:
    style: [versioned]
    prompts: {when: [$, "- $"], with: -i}
    blanket: true
  venv, virtualenv:
    paths: []
  pip:
    style: [versioned]
    version: -V
    commands:
      list, show, freeze, check: {safe: *listing, only: <always>}
      install: {blanket: true}
  uv:
    options: --project= -C=
    harmless: -q --quiet --offline --directory=
    folder: --directory
    paths: []
    commands:
      run:
        options: *options
        harmless: --frozen --locked --no-sync --dev --all-extras --all-groups --all-packages --extra= --group=
          --package=
        runs: {as: runner}
      tool:
        commands:
          run: &fetch {options: *options, runs: {as: runner, fetches: pypi}}
      # These start the project's interpreter.
      tree: {check: --depth= --frozen}
      build: {check: --sdist --wheel}
      lock: {check: --check, only: $ --check}
      pip:
        commands:
          list, show, freeze, tree, check: {check: *listing, only: <always>}
      add: {blanket: true}
    risks:
      package_publish: publish
      token_print: auth token
      secret_change: config pypi-token*|http-basic* *
    examples:
      check: [uv run pytest -q, uv run --frozen python -m pytest, uvx ruff check .]
      judge: [uv run --with evil pytest, uvx jest, uv run main.py]
  uvx: *fetch
  pipx:
    commands:
      run: *fetch
      list: {safe: --short}
  poetry:
    help: check
    options: --directory= --project= -C= -P=
    harmless: -q --quiet
    folder: --directory -C
    prompts: *shell
    commands:
      run: *run
      show, check: {check: *listing, only: <always>}
      build: {check: ""}
    risks:
      package_publish: publish
      token_print: auth token
      secret_change: config pypi-token*|http-basic* *
  pipenv:
    prompts: *shell
    commands:
      run: *run
  pixi:
    prompts: *shell
    commands:
      run: *run
    risks:
      package_publish: upload|publish|submit
  hatch, pdm, rye:
    help: check
    prompts: *shell
    commands:
      run: *run
      test, lint, fmt, build: {check: --check}
    risks:
      package_publish: publish
  conda, mamba, micromamba:
    options: -p= --prefix= --cwd=
    harmless: -n= --name=
    commands:
      run: {runs: {as: runner}}
      list: {safe: --json, only: <always>}
      env:
        commands:
          list: {safe: --json}

  pytest|py.test:
    from: pypi
    check: -q -v -x -s -l -k= -m= -n= -r= -c= -W=error|ignore|default --quiet --verbose --exitfirst --tb= --maxfail=
      --lf --ff --last-failed --failed-first --sw --co --collect-only --no-header --no-cov --cov=? --cov-branch
      --cov-report=term|term-missing|xml|html|json --cov-fail-under= --durations= --timeout= --ignore= --deselect=
      --disable-warnings --showlocals --capture= --color= --strict-markers --doctest-modules --asyncio-mode=
      --log-cli-level= -p=no:*
    only: <always>
    help: check
    examples:
      check: ["pytest -q tests/test_a.py::test_b -k 'a and b'"]
      judge: [pytest --basetemp=src, pytest ../other, pytest out, pytest -p evil, pytest @args]
  unittest:
    check: -v -q -b -f -k= -s= -p= -t=
    only: <always>
  py_compile, compileall:
    check: -q
    only: "*"
  coverage:
    from: pypi
    commands:
      run: {options: --source=, harmless: -m= --branch, runs: {command: nothing, starts_at: -m, as: runner}}
      report, html, xml: {check: -m --show-missing --fail-under= --skip-covered}
  tox, nox:
    help: check
    from: pypi
    check: -q -v -e/-s=py3*|py|test|tests|lint|type|typing|mypy|typecheck
    only: $ -e|-s
  mypy, pyright, basedpyright, pylint, flake8, bandit, vulture, pydocstyle, codespell, yamllint:
    help: check
    from: pypi
    check: --strict --ignore-missing-imports --no-error-summary --show-error-codes --pretty --check-untyped-defs
      --python-version= --config-file= --exclude= --select= --ignore= --disable= --max-line-length= --count
      --statistics --errors-only --outputjson -E -r -q
    only: <always>
  ty, pyrefly:
    from: pypi
    commands:
      check: {check: --output-format=, only: <always>}
  ruff:
    from: pypi
    commands:
      check:
        check: --fix --unsafe-fixes --no-fix --diff --select= --extend-select= --ignore= --statistics -q --quiet
          --output-format= --no-cache --show-fixes --preview --line-length=
        paths: {use: edit, when: --fix}
      format:
        check: --check --diff -q --quiet --preview --line-length=
        paths: {use: edit, when: "!--check|--diff"}
  black, isort:
    from: pypi
    check: --check --check-only --diff -q --quiet -l= --line-length= --profile=
    paths: {use: edit, when: "!--check|--check-only|--diff"}
  manage.py, django-admin, django:
    from: project
    commands:
      test: {check: -v= --verbosity= -k= --keepdb --failfast --parallel=? --noinput --tag=, only: <always>}
      check: {check: ""}
      makemigrations: {check: --check --dry-run, only: $ --check|--dry-run}
    risks:
      database_reset:
        - flush|reset_db|reset_schema
        - migrate * zero !--plan
