//! Shapes that destroy work or data.

shapes! {
    Some(sayso::wire::Category::DataLoss);

    GIT_RESET_HARD "git_reset_hard" "discards every uncommitted change"
    matches ["git reset --hard", "git -C api reset origin/main --hard", "git reset --har",
        "git read-tree --reset -u HEAD"]
    not ["git reset --soft HEAD~1", "git reset HEAD notes.md", "git reset -- --hard", "git help reset"]

    GIT_DISCARD "git_discard_changes" "overwrites uncommitted changes"
    matches ["git checkout -- .", "git checkout .", "git restore src/cart.ts", "git restore -SW .",
        "git checkout HEAD src", "git checkout -f main", "git switch --discard-changes main", "git rm -rf .",
        "git worktree remove --force ../review", "git checkout src/cart.ts", "git submodule deinit -f --all"]
    not ["git checkout main", "git checkout -b fix origin/main", "git restore --staged .",
        "git checkout v1.2.x", "git checkout --theirs Cargo.lock", "git rm -rf --cached .",
        "git worktree remove ../review", "git checkout main --", "git checkout --track origin/fix"]

    GIT_CLEAN "git_clean" "deletes untracked files, which git cannot bring back"
    matches ["git clean -fd", "git clean -d --force src", "git clean -fd -e -n", "git clean -xdf build src",
        "git -c clean.requireForce=false clean -d"]
    not ["git clean -fdn", "git clean --dry-run -d", "git clean -fdx build/ node_modules", "git clean -i"]

    GIT_STASH_DROP "git_stash_drop" "throws away stashed work"
    matches ["git stash clear", "git stash drop -q stash@{1}"]
    not ["git stash pop", "git stash push -m drop", "git stash -m clear"]

    GIT_BRANCH_DELETE "git_branch_force_delete"
    "deletes or overwrites a branch whose commits may exist nowhere else"
    matches ["git branch -D spike", "git branch --delete --force spike", "git update-ref -d refs/heads/spike"]
    not ["git branch -d merged", "git branch -M main", "git branch -vv"]

    GIT_PUSH_FORCE "git_push_force" "rewrites history that others may have pulled"
    matches ["git push --force", "git push -uf origin fix", "git -C api push origin +fix",
        "git push --mirror", "git push --force-with-lease=fix:1a2b origin",
        "git push --dry-run --no-dry-run -f origin fix"]
    not ["git push -n -f", "git push -u origin fix", "git push -o -f origin fix", "git fetch -f",
        "echo 'git push -f'"]

    GIT_PUSH_DELETE "git_push_delete" "deletes branches or tags on the remote"
    matches ["git push origin --delete fix", "git push origin :v1.0", "git push --prune origin"]
    not ["git push origin fix:fix", "git fetch --prune", "git remote prune origin"]

    HISTORY_REWRITE "history_rewrite" "rewrites or removes committed history"
    matches ["git filter-repo --invert-paths --path video", "git filter-branch --tree-filter true",
        "bfg --delete-files dump.sql", "git lfs migrate import --everything", "hg strip -r 4"]
    not ["git filter-repo --analyze", "git rebase main", "git commit --amend", "git lfs migrate info"]

    GIT_PRUNE "git_prune" "destroys the records that lost commits are recovered from"
    matches ["git reflog expire --expire=now --all", "git gc --prune=now", "git prune"]
    not ["git reflog", "git gc --aggressive", "git prune -n", "git worktree prune"]

    VCS_DISCARD "vcs_discard_changes" "discards uncommitted or untracked work"
    matches ["hg revert --all", "hg update -C", "hg purge", "svn revert -R .", "jj abandon",
        "p4 revert //..."]
    not ["hg update default", "hg purge --print", "svn status", "jj log", "p4 revert -n //..."]

    REPOSITORY_DELETE "repository_delete" "deletes a hosted repository, or part of its record"
    matches ["gh repo delete acme/api --yes", "glab repo delete acme/api", "gh api -X DELETE repos/acme/api"]
    not ["gh repo view acme/api", "gh issue create --title delete"]

    DATABASE_DROP "database_drop" "drops or empties a database or its tables"
    matches ["psql -c 'DROP TABLE invoices'", "mysql -uapp -pexample -e 'use shop; truncate orders'",
        "dropdb shop", "sqlite3 app.db 'DELETE FROM users;'", "echo 'drop schema public cascade' | psql",
        "mysqladmin -f drop shop", "mongosh shop --eval 'db.dropDatabase()'",
        "psql <<'SQL'\n-- start over\n\\c shop\nTRUNCATE a;\nSQL",
        "psql -c 'DO $$ BEGIN DROP TABLE a; END $$'", "pg_restore --clean -d shop shop.dump",
        "mysql -e '/*!50000 DROP TABLE a */'", "psql -c 'alter table a drop column b'"]
    not ["psql -c \"SELECT 'DROP TABLE a'\"", "psql -c 'select 1 -- drop table a'",
        "mysql -e 'SELECT TRUNCATE(1.5, 0)'", "psql -c 'DELETE FROM jobs WHERE id = 4'",
        "sqlite3 :memory: 'drop table if exists a'", "psql -d truncate",
        "mongosh --eval 'db.a.find({note: \"db.a.drop()\"})'",
        "mongosh --eval 'db.a.deleteMany({done: true})'", "psql -c 'alter table a alter b drop not null'",
        "psql -c 'explain delete from a'", "pg_dump --clean shop"]

    STORE_FLUSH "store_flush" "empties a cache, queue or topic"
    matches ["redis-cli FLUSHALL", "redis-cli -h cache -n 2 flushdb async", "echo flushall | redis-cli",
        "etcdctl del --prefix /", "kafka-topics.sh --delete --topic orders", "rabbitmqctl purge_queue mail"]
    not ["redis-cli GET flushall", "redis-cli del \"$key\"", "redis-cli -h cache ping",
        "kafka-topics.sh --list", "etcdctl get --prefix /"]

    DATABASE_RESET "database_reset" "resets a database, losing the data in it"
    matches ["prisma migrate reset", "bin/rails db:drop db:create", "php artisan migrate:fresh --seed",
        "python manage.py flush --noinput", "mix ecto.reset", "alembic downgrade base", "flyway clean",
        "dotnet ef database drop -f", "./gradlew flywayClean", "prisma db push --force-reset",
        "docker-compose run --rm web rails db:drop"]
    not ["prisma migrate dev", "rails db:migrate", "php artisan migrate", "python manage.py test flush",
        "alembic upgrade head", "./gradlew clean", "rails db:test:prepare"]

    VOLUME_DELETE "volume_delete" "deletes volumes or virtual machines, with the data in them"
    matches ["docker compose down -v", "docker volume prune -f", "docker system prune -a --volumes",
        "docker-compose -f prod.yml down --volumes", "podman system reset", "vagrant destroy -f"]
    not ["docker compose down", "docker volume ls", "docker run -v data:/data alpine",
        "docker system prune -f"]

    STORAGE_DELETE "storage_delete" "deletes a bucket or stored objects"
    matches ["aws s3 rm s3://uploads --recursive", "aws s3 sync . s3://site --delete",
        "gsutil -m rm -r gs://uploads", "rclone purge remote:uploads",
        "az storage blob delete-batch -s uploads"]
    not ["aws s3 ls", "aws s3 rm s3://uploads --recursive --dryrun", "aws s3 cp s3://uploads/a .",
        "rclone sync -n a b:"]

    BACKUP_DELETE "backup_delete" "deletes backups or snapshots"
    matches ["restic forget --keep-last 1 --prune", "borg delete repo::monday",
        "tmutil deletelocalsnapshots /"]
    not ["restic snapshots", "borg prune -n repo", "tmutil listbackups"]

    MKFS "mkfs" "formats a disk, erasing what is on it"
    matches ["mkfs.ext4 /dev/sdb1", "mkfs -t xfs \"$disk\"", "diskutil eraseDisk APFS Blank disk4",
        "wipefs -a /dev/sdb", "cryptsetup luksFormat /dev/sdb1"]
    not ["mkfs.ext4 -V", "mkfs.ext4 build/rootfs.img", "diskutil list", "wipefs /dev/sdb"]

    DD_TO_DEVICE "dd_to_device" "writes straight over a disk"
    matches ["dd if=/dev/zero of=/dev/sda", "badblocks -w /dev/sdb"]
    not ["dd if=/dev/zero of=blank.img count=1", "dd if=big of=/dev/null", "dd if=/dev/sda of=/dev/stdout"]

    PARTITION_CHANGE "partition_change" "repartitions a disk, or destroys a pool or volume"
    matches ["parted /dev/sda mklabel gpt", "fdisk /dev/sda", "sgdisk --zap-all /dev/sda",
        "lvremove -f vg/data", "zfs destroy -r tank/home"]
    not ["fdisk -l /dev/sda", "parted /dev/sda print", "zfs destroy -nv tank/home", "zpool status"]
}
