# Disks, volume managers, object stores and backup tools.

programs:
  mkfs, mkfs.*, mke2fs, mkswap, mkdosfs, mkntfs, newfs, newfs_apfs, newfs_hfs, newfs_msdos:
    options: -t= -L= -b= -O= -E= -d=
    risks:
      mkfs: "* !*.img|*.raw|*.ext4"
  wipefs:
    risks:
      mkfs: -a|--all|-o|--offset !-n
  blkdiscard:
    risks:
      mkfs: "*"
  nwipe, scrub:
    risks:
      mkfs: ../dev/*
  gpt, gpart:
    risks:
      partition_change: destroy|delete|remove
  nvme:
    risks:
      mkfs: format|sanitize|delete-ns
  hdparm:
    risks:
      mkfs: --security-erase|--security-erase-enhanced|--trim-sector-ranges
  cryptsetup:
    risks:
      mkfs: luksFormat|erase|luksErase|reencrypt
      secret_change: luksRemoveKey|luksKillSlot|luksChangeKey|luksAddKey
      key_export: luksDump --dump-master-key|--dump-volume-key
  diskutil:
    risks:
      mkfs: erase*|zeroDisk|randomDisk|secureErase|reformat
      partition_change:
        - partitionDisk|splitPartition|mergePartitions|resizeVolume
        - apfs|ap|cs|coreStorage|appleRAID delete*|erase*
      mount: mount|mountDisk|unmount|umount|unmountDisk
  asr:
    risks:
      mkfs: restore --erase
  dcfldd, dc3dd:
    risks:
      dd_to_device: ..of=/dev/* <writes_a_disk>
  badblocks:
    risks:
      dd_to_device: -w
  fdisk, gdisk, cfdisk, sfdisk:
    risks:
      partition_change: ..*/dev/*|$* !-l|--list|-d|--dump|-J|--json|-s|-V|--verify|-n
  sgdisk:
    risks:
      partition_change: -Z|--zap-all|-z|--zap|-o|--clear|-d|--delete|-n|--new !-P
  parted:
    risks:
      partition_change: ..mklabel|mktable|mkpart|rm|resizepart !*.img
  lvremove, vgremove, pvremove, lvreduce, pvcreate:
    risks:
      partition_change: "* !-t|--test"
  mdadm:
    risks:
      partition_change: --zero-superblock|-C|--create|-S|--stop|--remove|--fail
  zfs, zpool:
    risks:
      partition_change: destroy|rollback|labelclear !-n
      mkfs: create ../dev/* !-n
  btrfs:
    risks:
      partition_change: subvolume|subvol|sub|device delete|del|remove
  ceph, rbd:
    risks:
      storage_delete: ..rm|delete|purge
  gsutil:
    options: -m -q -o= -h= -u=
    risks:
      storage_delete:
        - rm|rb
        - rsync -d !-n
      access_grant: iam|acl ch|set
  s3cmd, s5cmd, s4cmd, mc, mcli, b2, azcopy, ossutil:
    risks:
      storage_delete:
        - rm|rb|del|remove|delete-bucket !-n
        - bucket delete
        - sync|mirror --delete|--delete-removed|--remove|--delete-destination !-n
  rclone:
    risks:
      storage_delete: purge|delete|deletefile|sync|cleanup !-n
      secret_store_read: config show|dump
  hdfs, hadoop:
    style: [unbundled]
    risks:
      storage_delete: dfs|fs -rm|-rmr -r|-R|-rmr|-skipTrash
      mkfs: namenode -format
  restic, rustic, borg, borgmatic:
    options: -r= --repo=
    risks:
      backup_delete: forget|prune|delete|rdelete|repo-delete !-n
      key_export: key export
      secret_change: key remove|passwd|change-passphrase
  kopia, velero, snapper, wal-g, pgbackrest, barman:
    risks:
      backup_delete: ..delete|expire|stanza-delete
  duplicity:
    risks:
      backup_delete: remove-* --force
  tmutil:
    risks:
      backup_delete: delete|deletelocalsnapshots|thinlocalsnapshots|disable
  timeshift:
    risks:
      backup_delete: --delete|--delete-all
