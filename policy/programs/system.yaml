# Linux and macOS administration: root, accounts, services, the network, the kernel and protections.

programs:
  gksudo, kdesudo, pfexec:
    style: [options_first]
    options: -u= --user= -g= -p= -C= -D= -R= -T= -U=
    risks:
      sudo:
        - "*"
        - "!-k|-K"
        - -i|-s
  ksu:
    options: -c= --command= -s= -u=
    risks:
      sudo: <always>
  setpriv:
    risks:
      sudo: --reuid|--euid|--ruid
  machinectl:
    risks:
      sudo: shell|login
  osascript:
    options: -e=
    blanket: true
    risks:
      sudo: -e=*with*administrator*privileges*
  pivot_root:
    style: [options_first]
    risks:
      host_access: "!--help|--version|-V"
  useradd, adduser, userdel, deluser, usermod, groupadd, addgroup, groupdel, delgroup, groupmod, gpasswd:
    risks:
      account_change: "*"
  passwd, chpasswd, chgpasswd, newusers, vipw, vigr:
    risks:
      account_change: "!-S|--status"
  chage, chsh, chfn:
    risks:
      account_change: "!-l|--list|--list-shells"
  visudo:
    risks:
      account_change: "!-c|--check"
  dscl:
    style: [unbundled]
    risks:
      account_change:
        - -create|-delete|-append|-passwd|-change|-merge
        - "* create|delete|append|passwd|change|merge"
  sysadminctl:
    style: [unbundled]
    risks:
      account_change: -addUser|-deleteUser|-resetPasswordFor|-secureTokenOn|-secureTokenOff|-newPassword
  dseditgroup:
    options: -o=
    risks:
      account_change: -o=edit|-o=create|-o=delete
  pw:
    risks:
      account_change: useradd|userdel|usermod|groupadd|groupdel|groupmod|lock|unlock
  pwpolicy:
    style: [unbundled]
    risks:
      account_change: <sets_something>
  loginctl:
    risks:
      account_change: terminate-*|kill-*|enable-linger|disable-linger
  dsenableroot:
    risks:
      account_change: <always>
  systemctl:
    options: -t= --type= -p= --property= -H= -M= --now --no-pager -q --quiet
    risks:
      shutdown: reboot|poweroff|halt|kexec|suspend|hibernate|rescue|emergency|soft-reboot
      service_change: start|stop|restart|reload|try-restart|reload-or-restart|enable|disable|reenable|mask|unmask|
        kill|isolate|edit|link|revert|preset|set-default|set-property|daemon-reload|daemon-reexec !--user
  service, rc-service, invoke-rc.d:
    risks:
      service_change: ..start|stop|restart|reload|force-reload
  update-rc.d, chkconfig, rc-update:
    risks:
      service_change: ..enable|disable|defaults|remove|on|off|add|del
  launchctl:
    risks:
      shutdown: reboot
      service_change: load|unload|bootstrap|bootout|enable|disable|remove|kickstart|kill|start|stop|submit|config
  initctl, rcctl, svcadm:
    risks:
      service_change: start|stop|restart|enable|disable
  crontab:
    options: -u=
    blanket: true
    risks:
      schedule_change: "!-l|-T"
  shutdown, reboot, halt, poweroff:
    options: -h
    risks:
      shutdown: "!-c|--show|-w"
  init, telinit:
    risks:
      shutdown: 0|1|6|s
  kill:
    risks:
      shutdown: <signals_everything>
  pkill, killall:
    options: -u= -U= -P= -t= -g= -s= -F= --signal= --user= --parent= -# -INT -TERM -KILL -HUP -SIGINT -SIGTERM -SIGKILL
    risks:
      kill_by_name:
        - <names_a_shared_process> !-P|--parent|-t|-g|-F|-n|-o|-0|-#=0
        - $ -u|-U|--user !-P|--parent|-t|-g|-F
  taskkill:
    risks:
      kill_by_name: ../im|//im <names_a_shared_process>
  killall5:
    risks:
      shutdown: <always>
  iptables, ip6tables, iptables-legacy, iptables-nft, ebtables, arptables:
    options: -t= -j= -p=
    risks:
      firewall_change: -A|-D|-I|-R|-F|-X|-P|-N|-E|--append|--delete|--insert|--replace|--flush|--delete-chain|
        --policy|--new-chain
  iptables-restore, ip6tables-restore:
    risks:
      firewall_change: "!-t|--test"
  nft, ipset:
    risks:
      firewall_change:
        - add*|create*|insert*|replace*|delete*|del|destroy*|flush* !-c|--check
        - -f|--file !-c|--check
  ufw:
    risks:
      firewall_change: enable|disable|reset|reload|default|allow|deny|reject|limit|delete|insert|prepend|route
  firewall-cmd, socketfilterfw:
    risks:
      firewall_change: <sets_something>
  fail2ban-client, shorewall:
    risks:
      firewall_change: stop|clear|unban|set
  pfctl:
    options: -s= -a= -f= -F= -t= -T=
    risks:
      firewall_change: -d|-e|-E|-f|-F !-n
  ip:
    style: [unbundled]
    options: -n= -netns=
    risks:
      network_change: "* add|del|delete|set|flush|change|replace"
  tc:
    style: [unbundled]
    risks:
      network_change: "* add|del|delete|change|replace"
  route:
    risks:
      network_change: add|del|delete|flush|change
  ifconfig:
    risks:
      network_change: "* ..up|down|netmask|alias|hw|ether|mtu|destroy"
  ifdown, ifup:
    risks:
      network_change: <always>
  nmcli:
    risks:
      network_change: "* ..off|down|delete|modify|mod|add|disconnect"
      secret_store_read: -s|--show-secrets
  wg-quick, tailscale:
    risks:
      network_change: up|down|funnel !status
  netplan:
    risks:
      network_change: apply|try|set
  networksetup:
    style: [unbundled]
    risks:
      network_change: <sets_something>
  sysctl:
    risks:
      kernel_change:
        - -w|--write|-p|--load|--system
        - ..*=*
  modprobe:
    risks:
      kernel_change: "* !-n|-c|--showconfig|-D|--show-depends|-R"
  insmod, rmmod, kextload, kextunload, kexec, grub-install, grub2-install, update-grub, update-initramfs:
    risks: &insmod
      kernel_change: <always>
  grub-set-default, grub-reboot:
    risks: *insmod
  grub-mkconfig, grub2-mkconfig:
    risks:
      kernel_change: -o|--output
  grubby:
    risks:
      kernel_change: --update-kernel|--set-default|--remove-kernel
  dkms, kmutil, bootctl:
    risks:
      kernel_change: install|remove|load|unload|update
  efibootmgr:
    risks:
      kernel_change: -B|-c|-o|-n|-a|-A|--create|--delete-bootnum
  nvram:
    risks:
      kernel_change:
        - ..*=*
        - -d|-c
  bless:
    risks:
      kernel_change: --setBoot
  mount, mount_nfs, mount_smbfs, mount_apfs:
    options: -t= -o= -O=
    risks:
      mount:
        - "*"
        - -a|--all
  umount, swapoff:
    risks:
      mount: <always>
  swapon:
    risks:
      mount:
        - "* !-s|--show|--summary"
        - -a|--all
  losetup:
    risks:
      mount:
        - "* * !-l|--list"
        - "* -f|--find|-d|--detach"
  setcap:
    risks:
      set_uid: "* !-v"
  setenforce, setsebool, aa-disable, aa-complain, aa-teardown, update-ca-certificates, update-ca-trust:
    risks:
      security_switch: <always>
  semanage, semodule, auditctl, apparmor_parser:
    risks:
      security_switch: -a|-d|-m|-i|-r|-R|-D|-e|--add|--delete|--modify
  mkcert:
    style: [unbundled]
    risks:
      security_switch: -install|-uninstall
  trust, profiles:
    risks:
      security_switch: anchor|install|remove
  chcon:
    risks:
      security_switch: "*"
  mokutil:
    risks:
      security_switch: --disable-validation|--import|--reset
  csrutil, fdesetup, tccutil:
    risks:
      security_switch: ..disable|enable|clear|reset|remove|changerecovery
  spctl:
    risks:
      security_switch: --master-disable|--master-enable|--global-disable|--global-enable|--add|--remove|--disable
  defaults:
    style: [unbundled]
    risks:
      security_switch:
        - write|delete /Library/*|com.apple.alf|com.apple.loginwindow|com.apple.security*
        - write * LSQuarantine|askForPassword*
  hostnamectl, timedatectl, localectl:
    risks:
      system_change:
        - set-*
        - hostname *
  systemsetup, scutil:
    style: [unbundled]
    risks:
      system_change: <sets_something>
  hwclock:
    risks:
      system_change: --set|-w|--systohc|-s|--hctosys
  journalctl:
    risks:
      system_change: --vacuum-time|--vacuum-size|--vacuum-files
  softwareupdate:
    risks:
      system_change: -i|--install
  installer:
    style: [unbundled]
    risks:
      system_change: -pkg|-package -target
  pmset:
    risks:
      system_change: "* * !-g"
  update-alternatives, alternatives:
    risks:
      system_change: --set|--install|--remove|--remove-all
  nixos-rebuild, darwin-rebuild:
    risks:
      system_change: switch|boot|test
  add-apt-repository, apt-add-repository:
    risks:
      system_change: "* !-L|--list"
  rpm:
    risks:
      system_change: -e|--erase !--test
  pacman:
    risks:
      system_change: -R|--remove !-p|--print
