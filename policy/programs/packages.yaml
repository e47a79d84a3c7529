# Tools that publish packages and cut releases.

programs:
  jsr, lerna:
    help: check
    from: npm
    risks: &jsr
      package_publish: publish
  changeset:
    from: npm
    package: "@changesets/cli"
    risks: *jsr
  rush, beachball, pkg-pr-new, flit, elm, wally, spago, nimble, shards, scarb, buf, wasmer, pub, vlt, ohpm, alr:
    risks: *jsr
  vsce, ovsx:
    from: npm
    risks: &vsce
      package_publish: publish
      package_withdraw: unpublish
  apm, jupyter-releaser:
    risks: *vsce
  tfx:
    risks:
      package_publish: extension publish
      package_withdraw: extension unpublish
  rattler-build, chrome-webstore-upload, wingetcreate:
    risks:
      package_publish: upload|publish|submit
  pio, platformio:
    risks:
      package_publish: pkg|package publish
      package_withdraw: pkg|package unpublish
  clojure, clj:
    help: check
    options: -T= -X=
    risks:
      package_publish: deploy -T
  cr, release-cli, github-release:
    risks:
      release: upload|create|release|delete
  ghr:
    risks:
      release: "*"
  web-ext:
    risks:
      package_publish: sign
  wasm-pack, maturin:
    risks:
      package_publish: publish|upload
  twine:
    secrets: {value: -p}
    risks: &twine
      package_publish: upload|register
      package_withdraw: remove
  anaconda, devpi:
    risks: *twine
  setup.py:
    from: project
    risks:
      package_publish: ..upload|register
  pod:
    help: check
    risks:
      package_publish: trunk|repo push
      package_withdraw: trunk delete|deprecate|add-owner|remove-owner
  lein:
    help: check
    risks:
      package_publish: deploy|release
  nuget, choco, paket:
    style: [unbundled]
    risks:
      package_publish: push
      package_withdraw: delete
  melos:
    help: check
    risks:
      package_publish: publish --no-dry-run
  rebar3, gleam:
    help: check
    risks:
      package_publish:
        - publish
        - hex publish
      package_withdraw: hex retire|revert
  luarocks, conan:
    risks:
      package_publish: upload
  dune-release:
    risks:
      package_publish: publish
  cpan-upload, dput, clojars-deploy:
    risks:
      package_publish: "*"
  dzil:
    help: check
    risks:
      package_publish: release
  ansible-galaxy:
    risks:
      package_publish: collection publish
  snapcraft, charmcraft:
    risks:
      package_publish: upload|push|release|promote
  cloudsmith, package_cloud, fury, cachix, butler:
    risks:
      package_publish: push
      package_withdraw: yank|delete
  jf, jfrog:
    risks:
      package_publish: rt upload|u
      package_withdraw: rt delete|del
  hf, huggingface-cli:
    risks:
      package_publish: upload|upload-large-folder
      package_withdraw: repo|repo-files ..delete
      token_print: auth token
  ollama, cog:
    risks:
      package_publish: push
  goreleaser:
    risks:
      release:
        - release|publish|continue !--snapshot|--skip-publish|--skip=*publish* !publish
        - $ !--snapshot|--skip-publish|--skip=*publish*|-v
        - publish $ !--skip
  semantic-release:
    from: npm
    risks:
      release:
        - $ !-d|-v
        - publish|version !--print|--no-push
  release-it, np:
    from: npm
    risks: &release_it
      release: "!-d|-v|--preview|--release-version|--changelog|--no-push"
  bumpp:
    risks: *release_it
  release-plz, jreleaser, auto, release-please, knope:
    risks:
      release: release|full-release|publish|deploy|shipit|github-release
  electron-builder:
    options: -p= --publish=
    risks:
      release: -p|--publish !-p=never|--publish=never
  electron-forge:
    risks:
      release: publish
  fastlane:
    help: check
    risks:
      release: ..deliver|supply|pilot|release|beta|deploy|upload_to_*|appstore|testflight
      secret_change: match nuke
  eas:
    from: npm
    package: eas-cli
    risks: &eas
      release:
        - submit|update|publish|deploy
        - build --auto-submit
  expo:
    risks: *eas
  shorebird, appcenter:
    risks:
      release: ..release|patch|release-react
  altool:
    risks:
      release: --upload-app|--upload-package
