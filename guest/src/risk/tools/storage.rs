//! Disks, volume managers, object stores and backup tools.

use super::{long_options, options};
use crate::risk::pattern::{ParsedCommand, one_of};

tools! {
    "mkfs" | "mke2fs" | "mkswap" | "mkdosfs" | "mkntfs" | "newfs" | "newfs_apfs" | "newfs_hfs"
    | "newfs_msdos":
        options("-t= -L= -b= -O= -E= -d=") => {
        "* !*.img|*.raw|*.ext4" => MKFS,
    }
    "wipefs" => { "-a|--all|-o|--offset !-n" => MKFS }
    "blkdiscard" => { "*" => MKFS }
    "nwipe" | "scrub" => { "../dev/*" => MKFS }
    "gpt" | "gpart" => { "destroy|delete|remove" => PARTITION_CHANGE }
    "nvme" => { "format|sanitize|delete-ns" => MKFS }
    "hdparm" => { "--security-erase|--security-erase-enhanced|--trim-sector-ranges" => MKFS }
    "cryptsetup" => {
        "luksFormat|erase|luksErase|reencrypt" => MKFS,
        "luksRemoveKey|luksKillSlot|luksChangeKey|luksAddKey" => SECRET_CHANGE,
        "luksDump --dump-master-key|--dump-volume-key" => KEY_EXPORT,
    }
    "diskutil" => {
        "erase*|zeroDisk|randomDisk|secureErase|reformat" => MKFS,
        "partitionDisk|splitPartition|mergePartitions|resizeVolume" => PARTITION_CHANGE,
        "apfs|ap|cs|coreStorage|appleRAID delete*|erase*" => PARTITION_CHANGE,
        "mount|mountDisk|unmount|umount|unmountDisk" => MOUNT,
    }
    "asr" => { "restore --erase" => MKFS }
    "dd" | "dcfldd" | "dc3dd" => { "..of=/dev/*" if writes_a_disk => DD_TO_DEVICE }
    "badblocks" => { "-w" => DD_TO_DEVICE }
    "fdisk" | "gdisk" | "cfdisk" | "sfdisk" => {
        "..*/dev/*|$* !-l|--list|-d|--dump|-J|--json|-s|-V|--verify|-n" => PARTITION_CHANGE,
    }
    "sgdisk" => { "-Z|--zap-all|-z|--zap|-o|--clear|-d|--delete|-n|--new !-P" => PARTITION_CHANGE }
    "parted" => { "..mklabel|mktable|mkpart|rm|resizepart !*.img" => PARTITION_CHANGE }
    "lvremove" | "vgremove" | "pvremove" | "lvreduce" | "pvcreate" => { "* !-t|--test" => PARTITION_CHANGE }
    "mdadm" => { "--zero-superblock|-C|--create|-S|--stop|--remove|--fail" => PARTITION_CHANGE }
    "zfs" | "zpool" => {
        "destroy|rollback|labelclear !-n" => PARTITION_CHANGE,
        "create ../dev/* !-n" => MKFS,
    }
    "btrfs" => { "subvolume|subvol|sub|device delete|del|remove" => PARTITION_CHANGE }
    "ceph" | "rbd" => { "..rm|delete|purge" => STORAGE_DELETE }
    "gsutil": options("-m -q -o= -h= -u=") => {
        "rm|rb" => STORAGE_DELETE,
        "rsync -d !-n" => STORAGE_DELETE,
        "iam|acl ch|set" => ACCESS_GRANT,
    }
    "s3cmd" | "s5cmd" | "s4cmd" | "mc" | "mcli" | "b2" | "azcopy" | "ossutil" => {
        "rm|rb|del|remove|delete-bucket !-n" => STORAGE_DELETE,
        "bucket delete" => STORAGE_DELETE,
        "sync|mirror --delete|--delete-removed|--remove|--delete-destination !-n" => STORAGE_DELETE,
    }
    "rclone" => {
        "purge|delete|deletefile|sync|cleanup !-n" => STORAGE_DELETE,
        "config show|dump" => SECRET_READ,
    }
    "hdfs" | "hadoop": long_options("") => {
        "dfs|fs -rm|-rmr -r|-R|-rmr|-skipTrash" => STORAGE_DELETE,
        "namenode -format" => MKFS,
    }
    "restic" | "rustic" | "borg" | "borgmatic": options("-r= --repo=") => {
        "forget|prune|delete|rdelete|repo-delete !-n" => BACKUP_DELETE,
        "key export" => KEY_EXPORT,
        "key remove|passwd|change-passphrase" => SECRET_CHANGE,
    }
    "kopia" | "velero" | "snapper" | "wal-g" | "pgbackrest" | "barman" => {
        "..delete|expire|stanza-delete" => BACKUP_DELETE,
    }
    "duplicity" => { "remove-* --force" => BACKUP_DELETE }
    "tmutil" => { "delete|deletelocalsnapshots|thinlocalsnapshots|disable" => BACKUP_DELETE }
    "timeshift" => { "--delete|--delete-all" => BACKUP_DELETE }
}

fn writes_a_disk(command: &ParsedCommand) -> bool {
    const NOT_DISKS: &str = "null|zero|full|stdout|stderr|tty*|fd/*|pts/*|shm/*|random|urandom";
    command
        .operands_from(0)
        .filter_map(|text| text.strip_prefix("of=/dev/"))
        .any(|device| !one_of(NOT_DISKS, device))
}
