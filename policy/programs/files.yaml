# Programs that list, read, search, write, move and remove files.
#
# An option that runs a program, names a file that `paths` does not account for, or takes a value in only some
# versions of the program is left out of `safe`, or listed without its value.

programs:
  ls:
    safe: -1 -a -A -b -B -c -C -d -f -F -g -G -h -i -k -l -m -n -o -p -q -r -R -s -S -t -u -U -v -x -X --all
      --almost-all --color=? --classify --directory --full-time --group-directories-first --human-readable
      --recursive --reverse --sort= --time-style= --ignore=
    paths: &look {use: look, or_here: true}
    examples:
      nobody: [ls -la src]
  tree:
    safe: -a -d -f -F -h -i -p -s -C -L= -I= -P= -o= --dirsfirst --gitignore --noreport --prune --du
    only: "!<attaches_text>"
    paths: [*look, {use: overwrite, of: -o}]
  du:
    safe: -a -b -c -h -k -m -s -x -d= --max-depth= --summarize --human-readable --apparent-size --exclude=
    paths: *look
  df:
    safe: -h -H -i -k -P
    paths: *look
  stat:
    safe: -L -f -t -x -c= --format= --printf=
    paths: *look
  realpath, readlink:
    safe: -e -f -m -n -q -s
    paths: *look
  find|gfind:
    style: [verbatim]
    safe: ""
    reader: find
    runs: {command: find}
    output: found
  fd|fdfind:
    style: [any_order]
    options: -x= --exec= -X= --exec-batch=
    safe: -a -F -g -H -i -I -p -s -u -0 -d= -e= -E= -t= --hidden --no-ignore --glob --full-path --type= --extension=
      --exclude= --max-depth= --color=
    paths: {use: look, skip: 1, or_here: true}
    runs: {command: nothing, starts_at: -x --exec -X --exec-batch}
  # These name a secret without showing or changing it.
  exa, eza, lsattr, getfacl, namei, locate, man:
    paths: []

  wc:
    safe: -c -l -L -m -w --bytes --chars --lines --words
    paths: {use: measure}
  file:
    safe: -b -i -I -L --brief --mime --mime-type --mime-encoding
    paths: {use: measure}
  cksum, md5, md5sum, sha1sum, sha224sum, sha256sum, sha384sum, sha512sum, b2sum:
    safe: -b --tag
    paths: {use: measure}
  shasum:
    safe: -a= -b
    paths: {use: measure}

  cat:
    safe: -A -b -e -E -n -s -t -T -u -v --number --show-all
    paths: {use: read}
    output: input_or_files
    examples:
      nobody: [cat -n README.md]
      judge: [cat ../other/a.txt]
      human: [cat .env]
  head, tail:
    safe: -# -c= -n= -q -v --bytes= --lines= --quiet
    paths: {use: read}
    output: input
  nl:
    safe: -b= -n= -s= -v= -w=
    paths: {use: read}
  tac, rev:
    safe: ""
    paths: {use: read}
  cut:
    safe: -b= -c= -d= -f= -s --complement --delimiter= --fields= --characters=
    paths: {use: read}
  sort:
    safe: -b -c -d -f -g -h -M -n -r -s -u -V -z -k= -t= -o= --output= --key= --numeric-sort --reverse --unique
    paths: [{use: read}, {use: overwrite, of: -o --output}]
    output: input
    examples:
      nobody: [sort -o docs/sorted.txt README.md]
      judge: [sort --compress-program=sh README.md]
  uniq:
    safe: -c -d -u -i -f= -s= --count --repeated --unique --ignore-case
    # An option after the input is the output, to BSD's version.
    only: <options_first>
    paths: &filter [{use: read, take: 1}, {use: overwrite, skip: 1}]
    output: input
  xxd:
    style: [unbundled]
    safe: -l= -s= -c= -g= -p -u -b
    only: <options_first>
    paths: *filter
  comm:
    safe: -1 -2 -3 -#
    paths: {use: read}
  cmp:
    safe: -b -l -s --silent
    paths: {use: read}
  paste:
    safe: -s -d=
    paths: {use: read}
  join:
    safe: -i -t= -1= -2=
    paths: {use: read}
  column:
    safe: -t -x -s=
    paths: {use: read}
  fold, fmt:
    safe: -s -w=
    paths: {use: read}
  expand:
    safe: -t=
    paths: {use: read}
  od:
    safe: -a -b -c -d -v -x -A= -j= -N= -t=
    paths: {use: read}
  hexdump:
    safe: -c -C -v -x -n= -s=
    paths: {use: read}
  strings:
    safe: -a -n=
    paths: {use: read}
  base64:
    safe: -d -D -w= --decode
    paths: {use: read}
  diff:
    safe: -a -b -B -c -i -N -p -q -r -s -u -w -y -U= -W= -x= --brief --color=? --exclude= --recursive --side-by-side
      --unified=? --ignore-all-space
    # Given folders, it compares the files in them.
    paths: {use: search}
  less, more, most, bat, batcat, view, zcat, pr, base32:
    paths: {use: read}

  grep, egrep, fgrep:
    style: [any_order]
    # Only GNU's version takes the word after `--context`.
    safe: -n -r -i -v -l -c -E -o -w -q -e= -A= -B= -C= -# -a -b -F -G -h -H -I -L -m= -P -R -s -x -z -f= --color=?
      --colour=? --include= --exclude= --exclude-dir= --regexp= --file= --recursive --line-number --ignore-case
      --invert-match --count --files-with-matches --files-without-match --fixed-strings --extended-regexp
      --perl-regexp --word-regexp --only-matching --quiet --no-filename --with-filename --no-messages --max-count=
      --context=? --after-context= --before-context= --line-buffered --binary-files= --null
    only: ["!--context", --context=*]
    paths: {use: read, of: -f --file}
    reader: grep
  rg:
    style: [any_order]
    safe: -n -i -l -g= -t= -e= -A= -B= -C= -a -b -c -F -H -I -m= -M= -N -o -p -P -q -r= -s -S -T= -u -U -v -w -x -0 -.
      -d= -f= --files --glob= --iglob= --type= --type-not= --regexp= --file= --hidden --no-ignore --no-ignore-vcs
      --line-number --no-line-number --ignore-case --smart-case --case-sensitive --fixed-strings --word-regexp
      --invert-match --count --count-matches --files-with-matches --files-without-match --only-matching --no-heading
      --heading --no-filename --with-filename --column --vimgrep --json --color= --context= --after-context=
      --before-context= --max-count= --max-depth= --max-columns= --max-filesize= --multiline --multiline-dotall
      --pcre2 --replace= --sort= --stats --trim --quiet --no-messages --null
    paths: {use: read, of: -f --file}
    reader: ripgrep
  ag, ack, zgrep, ugrep:
    options: -A= -B= -C= -G= -g=
    paths: {use: gather, skip: 1}

  sed|gsed:
    options: -f= --file=
    safe: -n -E -r -e= -i=?.bak|.orig|~ --quiet --regexp-extended --expression= --in-place=?.bak|.orig|~
    paths: {use: read, of: -f --file}
    reader: sed
    blanket: true
  awk, gawk, mawk:
    style: [options_first]
    options: -i= -f=
    safe: -F= -v=
    paths:
      - {use: read, when: "!-i|-f", skip: 1}
      - {use: read, when: -f !-i}
      - {use: edit, when: -i !-f, skip: 1}
      - {use: edit, when: -i -f}
    reader: awk
    blanket: true
  jq:
    style: [any_order]
    safe: -a -c -C -e -j -M -n -r -R -s -S --compact-output --exit-status --indent= --null-input --raw-input
      --raw-output --slurp --sort-keys --tab --arg== --argjson==
    paths: {use: read, skip: 1}
    reader: jq
  yq, gojq, jaq, dasel:
    options: -f= --file= -I= -o= -p= -r=? -w=
    paths: {use: mention, of: -f --file}
    reader: yq
  tr:
    safe: -c -C -d -s
    only: <always>
  sleep, dirname:
    safe: ""
    only: <always>
  basename:
    safe: -a -s=
    only: <always>
  seq:
    safe: -w -s=
    only: <always>

  mkdir:
    safe: -p -v --parents
    paths: {use: create}
    examples:
      nobody: [mkdir -p docs/a/b]
  touch:
    safe: -a -c -m
    paths: {use: create}
  mkfifo, mknod:
    options: -m=
    paths: {use: create}
  tee:
    safe: -a -i --append
    paths: [{use: append, when: -a|--append}, {use: overwrite, when: "!-a|--append"}]
    output: input
  truncate, fallocate, sponge:
    options: -s= --size= -r= -l=
    paths: {use: overwrite}
    help: never
  dd:
    paths: [{use: read, prefix: if=}, {use: overwrite, prefix: of=}]
    risks:
      dd_to_device: ..of=/dev/* <writes_a_disk>
  vi, vim, nvim, nano, pico, emacs, ed, ex, dos2unix, unix2dos:
    options: -c= -u=
    paths: {use: edit}
    blanket: true
  sd:
    options: -f=
    paths: {use: edit, skip: 2}
  patch:
    options: -p= -i= -o= -d= --input= --output= --directory=
    paths: [{use: edit, take: 1}, {use: overwrite, of: -o --output}, {use: fill, of: -d --directory}]
  # Codex offers its patch tool as a program too.
  apply_patch, applypatch:
    reader: apply_patch
  chmod:
    reader: chmod
    risks:
      set_uid: <mode_sets_id>
  chattr:
    reader: chmod
    risks:
      security_switch:
        - ..+*i*
        - -i
  xattr:
    reader: chmod
    risks:
      security_switch: com.apple.quarantine -d
  setfacl:
    reader: chmod
  chown, chgrp:
    paths: {use: permit, skip: 1}
  chflags:
    paths: {use: permit, skip: 1}
    risks:
      security_switch: schg|noschg|norestricted

  rm|grm|srm:
    style: [abbreviated_options]
    options: --help
    # What it removes still needs somebody, unless the host says that it is kept.
    safe: -r/-R/--recursive -f/--force -d --dir -v --verbose
    paths: [{use: remove_tree, when: -r|-R|--recursive !--help}, {use: remove, when: "!-r|-R|--recursive|--help"}]
  rimraf:
    from: npm
    paths: {use: remove_tree}
  trash, trash-put, del-cli:
    paths: {use: remove_tree}
  unlink:
    safe: ""
    paths: {use: remove}
    help: never
  rmdir:
    safe: -v
    reader: rmdir
  shred:
    options: -n= -s= --iterations= --size=
    paths: {use: remove}

  cp|gcp:
    options: &target -t= -S= --target-directory= --suffix=
    safe: -f -n -p -v
    # BSD's version takes a trailing option for the destination.
    only: "* * <options_first>"
    reader: copy
    examples:
      nobody: [cp README.md docs/copy.md]
      judge: [cp -r src docs]
  ditto:
    reader: copy
  mv|gmv:
    options: *target
    safe: -f -n -v
    only: "* * <options_first>"
    reader: move
  ln, link:
    options: *target
    reader: link
    help: never
  install:
    options: -m= -o= -g= -t= --mode= --owner= --group= --target-directory=
    reader: install
    risks:
      set_uid: -m|--mode <mode_sets_id>
  rsync:
    options: -e= --rsh= --exclude= --include= --exclude-from= --filter= -f= --chmod= --port=
    reader: rsync
    risks:
      mirror_delete: "* ..*:* $ --delete|--del|--delete-before|--delete-during|--delete-delay|--delete-after|\
        --delete-excluded !-n !*:/tmp/*"
    secrets: {}
    blanket: true
  scp:
    options: -i= -P= -o= -F= -J= -l= -c= -S=
    reader: scp
    secrets: {}
    blanket: true

  gzip, bzip2, xz, zstd:
    options: -o=
    paths: [{use: read, when: -c|-k|-l|-t|--stdout|--keep}, {use: move, when: "!-c|-k|-l|-t|--stdout|--keep"}]
  tar|gtar|bsdtar:
    style: [dash_optional]
    options: -f= -C= -T= -X= --file= --directory= --exclude= --exclude-from= --files-from=
    reader: tar
  zip:
    reader: zip
    secrets: {value: -P}
  7z, 7za:
    reader: zip
    secrets: {attached: -p}
  rar, unrar:
    secrets: {attached: -p}
  unzip:
    options: -d=
    paths: {use: fill, of: -d}
    secrets: {value: -P}
