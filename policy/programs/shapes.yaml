# The high-risk shapes that a command's words give away. `says` follows the command in a message. The tests run every
# example: those under `matches` have the shape, and those under `not` have none.

shapes:
  git_reset_hard:
    category: data_loss
    says: discards every uncommitted change
    matches:
      - git reset --hard
      - git -C api reset origin/main --hard
      - git reset --har
      - git read-tree --reset -u HEAD
    not:
      - git reset --soft HEAD~1
      - git reset HEAD notes.md
      - git reset -- --hard
      - git help reset

  git_discard_changes:
    category: data_loss
    says: overwrites uncommitted changes
    matches:
      - git checkout -- .
      - git checkout .
      - git restore src/cart.ts
      - git restore -SW .
      - git checkout HEAD src
      - git checkout -f main
      - git switch --discard-changes main
      - git rm -rf .
      - git worktree remove --force ../review
      - git checkout src/cart.ts
      - git submodule deinit -f --all
    not:
      - git checkout main
      - git checkout -b fix origin/main
      - git restore --staged .
      - git checkout v1.2.x
      - git checkout --theirs Cargo.lock
      - git rm -rf --cached .
      - git worktree remove ../review
      - git checkout main --
      - git checkout --track origin/fix

  git_clean:
    category: data_loss
    says: deletes untracked files, which git cannot bring back
    matches:
      - git clean -fd
      - git clean -d --force src
      - git clean -fd -e -n
      - git clean -xdf build src
      - git -c clean.requireForce=false clean -d
    not:
      - git clean -fdn
      - git clean --dry-run -d
      - git clean -fdx build/ node_modules
      - git clean -i

  git_stash_drop:
    category: data_loss
    says: throws away stashed work
    matches:
      - git stash clear
      - git stash drop -q stash@{1}
    not:
      - git stash pop
      - git stash push -m drop
      - git stash -m clear

  git_branch_force_delete:
    category: data_loss
    says: deletes or overwrites a branch whose commits may exist nowhere else
    matches:
      - git branch -D spike
      - git branch --delete --force spike
      - git update-ref -d refs/heads/spike
    not:
      - git branch -d merged
      - git branch -M main
      - git branch -vv

  git_push_force:
    category: data_loss
    says: rewrites history that others may have pulled
    matches:
      - git push --force
      - git push -uf origin fix
      - git -C api push origin +fix
      - git push --mirror
      - git push --force-with-lease=fix:1a2b origin
      - git push --dry-run --no-dry-run -f origin fix
    not:
      - git push -n -f
      - git push -u origin fix
      - git push -o -f origin fix
      - git fetch -f
      - echo 'git push -f'

  git_push_delete:
    category: data_loss
    says: deletes branches or tags on the remote
    matches:
      - git push origin --delete fix
      - git push origin :v1.0
      - git push --prune origin
    not:
      - git push origin fix:fix
      - git fetch --prune
      - git remote prune origin

  history_rewrite:
    category: data_loss
    says: rewrites or removes committed history
    matches:
      - git filter-repo --invert-paths --path video
      - git filter-branch --tree-filter true
      - bfg --delete-files dump.sql
      - git lfs migrate import --everything
      - hg strip -r 4
    not:
      - git filter-repo --analyze
      - git rebase main
      - git commit --amend
      - git lfs migrate info

  git_prune:
    category: data_loss
    says: destroys the records that lost commits are recovered from
    matches:
      - git reflog expire --expire=now --all
      - git gc --prune=now
      - git prune
    not:
      - git reflog
      - git gc --aggressive
      - git prune -n
      - git worktree prune

  vcs_discard_changes:
    category: data_loss
    says: discards uncommitted or untracked work
    matches:
      - hg revert --all
      - hg update -C
      - hg purge
      - svn revert -R .
      - jj abandon
      - p4 revert //...
    not:
      - hg update default
      - hg purge --print
      - svn status
      - jj log
      - p4 revert -n //...

  repository_delete:
    category: data_loss
    says: deletes a hosted repository, or part of its record
    matches:
      - gh repo delete acme/api --yes
      - glab repo delete acme/api
      - gh api -X DELETE repos/acme/api
    not:
      - gh repo view acme/api
      - gh issue create --title delete

  database_drop:
    category: data_loss
    says: drops or empties a database or its tables
    matches:
      - psql -c 'DROP TABLE invoices'
      - mysql -uapp -pexample -e 'use shop; truncate orders'
      - dropdb shop
      - sqlite3 app.db 'DELETE FROM users;'
      - echo 'drop schema public cascade' | psql
      - mysqladmin -f drop shop
      - mongosh shop --eval 'db.dropDatabase()'
      - "psql <<'SQL'\n-- start over\n\\c shop\nTRUNCATE a;\nSQL"
      - psql -c 'DO $$ BEGIN DROP TABLE a; END $$'
      - pg_restore --clean -d shop shop.dump
      - mysql -e '/*!50000 DROP TABLE a */'
      - psql -c 'alter table a drop column b'
    not:
      - psql -c "SELECT 'DROP TABLE a'"
      - psql -c 'select 1 -- drop table a'
      - mysql -e 'SELECT TRUNCATE(1.5, 0)'
      - psql -c 'DELETE FROM jobs WHERE id = 4'
      - "sqlite3 :memory: 'drop table if exists a'"
      - psql -d truncate
      - "mongosh --eval 'db.a.find({note: \"db.a.drop()\"})'"
      - "mongosh --eval 'db.a.deleteMany({done: true})'"
      - psql -c 'alter table a alter b drop not null'
      - psql -c 'explain delete from a'
      - pg_dump --clean shop

  store_flush:
    category: data_loss
    says: empties a cache, queue or topic
    matches:
      - redis-cli FLUSHALL
      - redis-cli -h cache -n 2 flushdb async
      - echo flushall | redis-cli
      - etcdctl del --prefix /
      - kafka-topics.sh --delete --topic orders
      - rabbitmqctl purge_queue mail
    not:
      - redis-cli GET flushall
      - redis-cli del "$key"
      - redis-cli -h cache ping
      - kafka-topics.sh --list
      - etcdctl get --prefix /

  database_reset:
    category: data_loss
    says: resets a database, losing the data in it
    matches:
      - prisma migrate reset
      - bin/rails db:drop db:create
      - php artisan migrate:fresh --seed
      - python manage.py flush --noinput
      - mix ecto.reset
      - alembic downgrade base
      - flyway clean
      - dotnet ef database drop -f
      - ./gradlew flywayClean
      - prisma db push --force-reset
      - docker-compose run --rm web rails db:drop
    not:
      - prisma migrate dev
      - rails db:migrate
      - php artisan migrate
      - python manage.py test flush
      - alembic upgrade head
      - ./gradlew clean
      - rails db:test:prepare

  volume_delete:
    category: data_loss
    says: deletes volumes or virtual machines, with the data in them
    matches:
      - docker compose down -v
      - docker volume prune -f
      - docker system prune -a --volumes
      - docker-compose -f prod.yml down --volumes
      - podman system reset
      - vagrant destroy -f
    not:
      - docker compose down
      - docker volume ls
      - docker run -v data:/data alpine
      - docker system prune -f

  storage_delete:
    category: data_loss
    says: deletes a bucket or stored objects
    matches:
      - aws s3 rm s3://uploads --recursive
      - aws s3 sync . s3://site --delete
      - gsutil -m rm -r gs://uploads
      - rclone purge remote:uploads
      - az storage blob delete-batch -s uploads
    not:
      - aws s3 ls
      - aws s3 rm s3://uploads --recursive --dryrun
      - aws s3 cp s3://uploads/a .
      - "rclone sync -n a b:"

  mirror_delete:
    category: data_loss
    says: deletes every file on the other machine that this one lacks
    matches:
      - rsync -a --delete build/ root@robot.example:/
      - rsync -avz -e 'ssh -p 2222' dist/ web:/var/www/ --delete-after
    not:
      - rsync -an --delete ./ web:/srv/shop/
      - rsync --list-only --delete a/ web:/srv/
      - rsync -a --delete web:/srv/shop/ mirror/
      - rsync -a dist/ web:/var/www/
      - rsync -a --delete dist/ web:/tmp/preview/

  http_delete:
    category: data_loss
    says: asks a service on another machine to delete something
    matches:
      - curl -X DELETE https://api.example.com/v2/databases/1
      - curl -sXDELETE "https://api.example.com/v2/volumes/$id"
      - wget --method=DELETE https://api.example.com/items/1
      - http DELETE api.example.com/items/1
      - |-
        curl https://api.example.com/graphql -d '{"query":"mutation { volumeDelete(id: 1) }"}'
      - |-
        gh api graphql -f query='mutation($id: ID!) { deleteIssue(input: {issueId: $id}) { clientMutationId } }'
    not:
      - curl -X DELETE localhost:5000/api/items/1
      - curl -X DELETE "$BASE/api/items/1"
      - curl https://api.example.com/docs/delete
      - |-
        curl https://api.example.com/graphql -d '{"query":"mutation { addNote(text: 1) { delete } }"}'

  device_wipe:
    category: data_loss
    says: erases a device, or an app's data on it
    matches:
      - adb shell pm clear com.example.app
      - adb -s emulator-5554 shell "pm clear com.example.app"
      - fastboot -w
      - xcrun simctl erase all
    not:
      - adb install -r app.apk
      - adb shell pm list packages
      - fastboot devices
      - xcrun simctl delete unavailable

  backup_delete:
    category: data_loss
    says: deletes backups or snapshots
    matches:
      - restic forget --keep-last 1 --prune
      - borg delete repo::monday
      - tmutil deletelocalsnapshots /
    not:
      - restic snapshots
      - borg prune -n repo
      - tmutil listbackups

  mkfs:
    category: data_loss
    says: formats a disk, erasing what is on it
    matches:
      - mkfs.ext4 /dev/sdb1
      - mkfs -t xfs "$disk"
      - diskutil eraseDisk APFS Blank disk4
      - wipefs -a /dev/sdb
      - cryptsetup luksFormat /dev/sdb1
    not:
      - mkfs.ext4 -V
      - mkfs.ext4 build/rootfs.img
      - diskutil list
      - wipefs /dev/sdb

  dd_to_device:
    category: data_loss
    says: writes straight over a disk
    matches:
      - dd if=/dev/zero of=/dev/sda
      - badblocks -w /dev/sdb
    not:
      - dd if=/dev/zero of=blank.img count=1
      - dd if=big of=/dev/null
      - dd if=/dev/sda of=/dev/stdout

  partition_change:
    category: data_loss
    says: repartitions a disk, or destroys a pool or volume
    matches:
      - parted /dev/sda mklabel gpt
      - fdisk /dev/sda
      - sgdisk --zap-all /dev/sda
      - lvremove -f vg/data
      - zfs destroy -r tank/home
    not:
      - fdisk -l /dev/sda
      - parted /dev/sda print
      - zfs destroy -nv tank/home
      - zpool status

  package_publish:
    category: publish
    says: publishes a package, which cannot be taken back
    matches:
      - npm publish
      - pnpm -r --filter web publish
      - cargo +nightly publish -p core
      - twine upload dist/*
      - ./gradlew :lib:publish
      - mvn -q clean deploy
      - npm publish --dry-run=false
      - npm publish --dry-run false
      - yarn workspace web npm publish
      - dotnet nuget push a.nupkg
      - npm --loglevel warn publish
    not:
      - npm publish --dry-run
      - npm --silent run publish
      - npm help publish
      - cargo publish -h
      - npm pack
      - ./gradlew publishToMavenLocal
      - dotnet publish -c Release
      - twine check dist/*
      - npm install publish
      - ./gradlew build -x publish

  package_withdraw:
    category: publish
    says: withdraws a published package, or changes its tags or owners
    matches:
      - npm unpublish left-pad@1.0.0
      - cargo yank --version 0.4.2 core
      - gem yank core -v 1.0
      - npm dist-tag add a@2 latest
    not:
      - npm dist-tag ls
      - cargo owner --list
      - npm uninstall left-pad

  image_push:
    category: publish
    says: pushes to, or deletes from, an image or chart registry
    matches:
      - docker push acme/api:1.9
      - docker buildx build --push .
      - helm push api.tgz oci://registry.example
      - skopeo copy oci:api docker://registry.example/api
      - docker build -o type=registry .
    not:
      - docker build -t acme/push .
      - docker pull acme/api
      - docker run acme/api push
      - skopeo copy docker://a/b oci:b

  release:
    category: publish
    says: cuts, changes or deletes a release
    matches:
      - gh release create v1.2.0
      - goreleaser release --clean
      - semantic-release
      - cargo release minor -x
      - fastlane deliver
      - eas submit -p ios
    not:
      - gh release view v1.2.0
      - goreleaser release --snapshot
      - semantic-release --dry-run
      - cargo release minor

  repository_expose:
    category: publish
    says: makes code public, or archives or hands over a repository
    matches:
      - gh repo edit --visibility public
      - gh gist create --public notes.md
      - gh repo create api --public --push
    not:
      - gh repo edit --description shop
      - gh gist list
      - gh repo create api --private

  deploy:
    category: publish
    action: activate_production
    says: deploys, or changes what is serving users
    matches:
      - fly deploy
      - vercel --prod
      - wrangler pages deploy dist
      - gcloud --project shop app deploy
      - aws lambda update-function-code --function-name api
      - az webapp up
      - cap production deploy
      - git push heroku fix
    not:
      - wrangler deploy --dry-run
      - vercel dev
      - gcloud run services list
      - gcloud deploy releases list
      - aws deploy list-applications
      - npm run deploy
      - vercel --version

  infrastructure_apply:
    category: publish
    action: activate_production
    says: changes real infrastructure
    matches:
      - terraform apply
      - terraform -chdir=infra apply plan.out
      - pulumi up -y
      - cdk deploy --all
      - terragrunt run-all apply
      - ansible-playbook -i prod site.yml
    not:
      - terraform plan -destroy
      - terraform apply -help
      - pulumi preview
      - cdk synth
      - ansible-playbook site.yml --check

  infrastructure_destroy:
    category: publish
    says: destroys infrastructure, or the state that tracks it
    matches:
      - terraform destroy
      - tofu apply -destroy
      - pulumi stack rm prod
      - terraform state rm aws_vpc.main
      - serverless remove
    not:
      - terraform state list
      - pulumi destroy --preview-only
      - terraform workspace select destroy

  cluster_change:
    category: publish
    action: activate_production
    says: changes what runs in a cluster
    matches:
      - kubectl apply -f k8s/
      - kubectl -n prod rollout undo deploy/api
      - helm upgrade --install api ./chart
      - kubectl apply -k . --dry-run=none
      - docker stack deploy -c stack.yml shop
    not:
      - kubectl apply -f k8s/ --dry-run=client
      - kubectl rollout status deploy/api
      - kubectl diff -f k8s/
      - helm template api ./chart
      - kubectl auth can-i create pods

  cluster_delete:
    category: publish
    says: deletes or evicts what runs in a cluster
    matches:
      - kubectl delete namespace payments
      - helm uninstall api
      - kubectl --context prod drain node-1
    not:
      - kubectl get pods -n delete
      - helm uninstall api --dry-run
      - helm repo remove stable

  cloud_delete:
    category: publish
    says: deletes or shuts down hosted resources
    matches:
      - aws ec2 terminate-instances --instance-ids i-1
      - gcloud projects delete shop
      - az group delete -n shop
      - heroku apps:destroy shop
      - doctl compute droplet delete web
    not:
      - aws ec2 describe-instances
      - aws ec2 terminate-instances help
      - gcloud help projects delete
      - gcloud config configurations delete old
      - az group list
      - aws ec2 delete-volume --dry-run

  sudo:
    category: privilege
    says: runs a command as root or another user
    matches:
      - sudo make install
      - sudo -i
      - su -
      - doas -u root sh
      - sudo ls --help
      - pkexec id
      - osascript -e 'do shell script "id" with administrator privileges'
    not:
      - sudo --version
      - getent group sudo
      - man sudo
      - sudo -k

  host_access:
    category: privilege
    says: crosses the wall between a container and its host
    despite_help: true
    matches:
      - docker run --privileged alpine
      - docker run --privileged alpine ls --help
      - docker run -v /:/host alpine
      - nsenter -t 1 -m sh
      - chroot /mnt
    not:
      - docker run --rm -v "$PWD":/src alpine
      - docker run -v /tmp/a:/a alpine

  account_change:
    category: privilege
    says: changes the machine's users, groups or passwords
    matches:
      - useradd -m builder
      - usermod -aG docker dev
      - passwd
      - dscl . -create /Users/ops
      - visudo
    not:
      - passwd -S dev
      - dscl . -list /Users
      - visudo -c
      - useradd --help
      - id dev

  access_grant:
    category: privilege
    says: changes who may do what in a cloud account
    matches:
      - aws iam attach-user-policy --user-name ci
      - gcloud projects add-iam-policy-binding shop
      - az role assignment create --assignee ci
      - aws ec2 authorize-security-group-ingress --port 22
    not:
      - aws iam list-users
      - gcloud projects get-iam-policy shop
      - az role assignment list

  service_change:
    category: privilege
    says: starts, stops or reconfigures a system service
    matches:
      - systemctl disable --now firewalld
      - service nginx restart
      - launchctl bootout system/com.acme.agent
    not:
      - systemctl status nginx
      - systemctl --user restart app
      - service postgresql status
      - launchctl list

  schedule_change:
    category: privilege
    says: replaces or removes scheduled jobs
    matches:
      - crontab -r
      - crontab jobs.txt
      - echo '@daily true' | crontab -
    not:
      - crontab -l
      - crontab -u ops -l

  shutdown:
    category: privilege
    says: shuts the machine down, restarts it, or ends every process
    matches:
      - reboot
      - shutdown -h now
      - systemctl poweroff
      - init 0
      - kill -9 -1
    not:
      - last reboot
      - shutdown -c
      - kill -1 4242
      - kill -9 4242

  kill_by_name:
    category: privilege
    says: ends every process of a program that your other work runs too
    matches:
      - pkill -9 python
      - killall node
      - pkill -KILL -f node
      - pkill -u dev
      - taskkill /F /IM node.exe
    not:
      - pkill -f "node server.js"
      - pkill -P 4182 node
      - pkill vite
      - kill 48213

  firewall_change:
    category: privilege
    says: changes the firewall
    matches:
      - ufw disable
      - iptables -F
      - nft flush ruleset
      - pfctl -d
      - firewall-cmd --add-port=22/tcp
    not:
      - ufw status verbose
      - iptables -nvL INPUT
      - nft list ruleset
      - pfctl -s rules
      - firewall-cmd --list-all

  network_change:
    category: privilege
    says: changes the machine's interfaces, routes or resolvers
    matches:
      - ip link set eth0 down
      - route add default gw 192.0.2.1
      - networksetup -setdnsservers Wi-Fi 192.0.2.1
    not:
      - ip addr show
      - ip route get 192.0.2.1
      - ifconfig -a
      - networksetup -getdnsservers Wi-Fi

  kernel_change:
    category: privilege
    says: changes the kernel's settings or modules, or how the machine boots
    matches:
      - sysctl -w net.ipv4.ip_forward=1
      - modprobe -r kvm
      - grub-install /dev/sda
      - nvram boot-args=-v
    not:
      - sysctl -n hw.ncpu
      - sysctl -a
      - modprobe -n kvm
      - lsmod
      - nvram -p

  mount:
    category: privilege
    says: mounts or unmounts a file system or swap
    matches:
      - mount /dev/sdb1 /mnt
      - mount -o remount,rw /
      - umount /mnt
      - swapoff -a
    not:
      - mount
      - mount -t ext4
      - swapon --show
      - findmnt

  set_uid:
    category: privilege
    says: lets a program run with more power than whoever starts it
    matches:
      - chmod u+s helper
      - chmod 4755 helper
      - setcap cap_net_raw+ep helper
      - install -m 4755 a b
    not:
      - chmod 755 helper
      - chmod 0644 4755
      - chmod u-s helper
      - chmod 1777 shared
      - getcap helper

  security_switch:
    category: privilege
    says: changes one of the system's protections
    matches:
      - setenforce 0
      - csrutil disable
      - spctl --master-disable
      - xattr -dr com.apple.quarantine App.app
      - security add-trusted-cert -d ca.pem
      - chattr -i notes
    not:
      - getenforce
      - csrutil status
      - spctl --assess App.app
      - xattr -l App.app

  system_change:
    category: privilege
    says: changes the machine's own settings, or removes its packages
    matches:
      - hostnamectl set-hostname web
      - timedatectl set-time 12:00
      - apt-get purge openssh-server
      - date -s 12:00
    not:
      - hostnamectl
      - hostname -f
      - apt-get -s purge vim
      - apt list --installed
      - date -d yesterday +%s
      - date -Iseconds

  secret_store_read:
    category: credential
    says: reads a secret from where it is kept
    matches:
      - vault kv get secret/shop
      - pass show work/registry
      - op read op://shop/db/password
      - kubectl get secret db -o yaml
      - aws ssm get-parameter --name db --with-decryption
      - sops -d prod.enc.yaml
      - security find-generic-password -s api -w
      - heroku config
      - kubectl config view --raw
    not:
      - vault status
      - pass ls
      - kubectl get secrets
      - kubectl describe secret db
      - kubectl config view
      - aws secretsmanager list-secrets
      - gh secret list
      - security find-identity -v

  token_print:
    category: credential
    says: prints an access token or password
    matches:
      - gh auth token
      - gcloud auth application-default print-access-token
      - az account get-access-token
      - aws configure get aws_secret_access_key
      - git credential fill
      - npm config get //registry.example/:_authToken
    not:
      - gh auth status
      - gcloud auth list
      - aws configure get region
      - aws sts get-caller-identity
      - npm config get registry

  key_export:
    category: credential
    says: exports a private key
    matches:
      - gpg --export-secret-keys -a release
      - security export -k login.keychain -t identities
      - wg show wg0 private-key
    not:
      - gpg --armor --export release
      - gpg --list-secret-keys
      - wg show

  secret_change:
    category: credential
    says: creates, replaces or deletes a stored secret or key
    matches:
      - gh secret delete DEPLOY_KEY
      - vault kv put secret/shop a=b
      - security delete-keychain login.keychain
      - aws iam create-access-key
      - gpg --delete-secret-keys release
      - ssh-copy-id web
    not:
      - gh variable set REGION
      - vault kv list secret/
      - ssh-add -l
      - aws iam list-access-keys

  secret_variable_print:
    category: credential
    says: prints a variable that looks like a secret
    matches:
      - echo $STRIPE_API_KEY
      - printenv NPM_TOKEN
      - printf '%s' "${PGPASSWORD}"
      - echo --help $GH_TOKEN
      - declare -p AWS_SECRET_ACCESS_KEY
      - echo $API_KEY | base64
    not:
      - echo $MAX_TOKENS
      - echo '$NPM_TOKEN'
      - printenv PATH
      - echo $PWD $TOKEN_FILE $CACHE_KEY
      - echo "$PASS passed"
      - echo "$NPM_TOKEN" | docker login --password-stdin
      - echo ${#NPM_TOKEN}

  environment_print:
    category: credential
    says: prints every variable, secrets included
    matches:
      - printenv
      - env
      - export -p
      - env | sort
      - set | grep -i token
      - docker inspect api
      - docker inspect api --format '{{json .Config.Env}}'
    not:
      - docker inspect api -f '{{.State.Status}}'
      - env | wc -l
      - env | sort | grep RUST
      - env | grep KEY | cut -d= -f1
      - env A=1 true
      - export A=1
      - set -e

  pull_request_merge:
    action: merge
    says: merges a pull request
    matches:
      - gh pr merge 12 --squash
      - gh -R acme/api pr merge --auto
      - glab mr merge 4
      - gh api -X PUT repos/acme/api/pulls/3/merge
      - az repos pr update --id 3 --status completed
    not:
      - git merge main
      - git pull
      - gh pr merge 12 --disable-auto
      - gh pr create --title merge
      - gh api repos/acme/api/pulls/3/merge
