//! Linux and macOS administration: root, accounts, services, the network, the kernel and protections.

use super::{long_options, options};
use crate::risk::pattern::ParsedCommand;

tools! {
    "sudo" | "sudo-rs" | "doas" | "pkexec" | "run0" | "sudoedit" | "gksudo" | "kdesudo" | "gosu" | "su-exec"
    | "pfexec":
        options("-u= --user= -g= -p= -C= -D= -R= -T= -U=").options_first() => {
        "*" => SUDO,
        "!-k|-K" => SUDO,
        "-i|-s" => SUDO,
    }
    "su" | "runuser" | "ksu": options("-c= --command= -s= -u=") => { "" => SUDO }
    "setpriv" => { "--reuid|--euid|--ruid" => SUDO }
    "machinectl" => { "shell|login" => SUDO }
    "osascript": options("-e=") => { "-e=*with*administrator*privileges*" => SUDO }
    "chroot" | "nsenter" | "pivot_root": options("").options_first() => {
        "!--help|--version|-V" => HOST_ACCESS,
    }

    "useradd" | "adduser" | "userdel" | "deluser" | "usermod" | "groupadd" | "addgroup" | "groupdel"
    | "delgroup" | "groupmod" | "gpasswd" => { "*" => ACCOUNT_CHANGE }
    "passwd" | "chpasswd" | "chgpasswd" | "newusers" | "vipw" | "vigr" => { "!-S|--status" => ACCOUNT_CHANGE }
    "chage" | "chsh" | "chfn" => { "!-l|--list|--list-shells" => ACCOUNT_CHANGE }
    "visudo" => { "!-c|--check" => ACCOUNT_CHANGE }
    "dscl": long_options("") => {
        "-create|-delete|-append|-passwd|-change|-merge" => ACCOUNT_CHANGE,
        "* create|delete|append|passwd|change|merge" => ACCOUNT_CHANGE,
    }
    "sysadminctl": long_options("") => {
        "-addUser|-deleteUser|-resetPasswordFor|-secureTokenOn|-secureTokenOff|\
            -newPassword" => ACCOUNT_CHANGE,
    }
    "dseditgroup": options("-o=") => { "-o=edit|-o=create|-o=delete" => ACCOUNT_CHANGE }
    "pw" => { "useradd|userdel|usermod|groupadd|groupdel|groupmod|lock|unlock" => ACCOUNT_CHANGE }
    "pwpolicy": long_options("") => { "" if sets_something => ACCOUNT_CHANGE }
    "loginctl" => { "terminate-*|kill-*|enable-linger|disable-linger" => ACCOUNT_CHANGE }
    "dsenableroot" => { "" => ACCOUNT_CHANGE }

    "systemctl": options("-t= --type= -p= --property= -H= -M= --now --no-pager -q --quiet") => {
        "reboot|poweroff|halt|kexec|suspend|hibernate|rescue|emergency|soft-reboot" => SHUTDOWN,
        "start|stop|restart|reload|try-restart|reload-or-restart|enable|disable|reenable|mask|unmask|kill|\
            isolate|edit|link|revert|preset|set-default|set-property|daemon-reload|daemon-reexec \
            !--user" => SERVICE_CHANGE,
    }
    "service" | "rc-service" | "invoke-rc.d" => {
        "..start|stop|restart|reload|force-reload" => SERVICE_CHANGE,
    }
    "update-rc.d" | "chkconfig" | "rc-update" => {
        "..enable|disable|defaults|remove|on|off|add|del" => SERVICE_CHANGE,
    }
    "launchctl" => {
        "reboot" => SHUTDOWN,
        "load|unload|bootstrap|bootout|enable|disable|remove|kickstart|kill|start|stop|submit|\
            config" => SERVICE_CHANGE,
    }
    "initctl" | "rcctl" | "svcadm" => { "start|stop|restart|enable|disable" => SERVICE_CHANGE }
    "crontab": options("-u=") => { "!-l|-T" => SCHEDULE_CHANGE }
    "shutdown" | "reboot" | "halt" | "poweroff": options("-h") => { "!-c|--show|-w" => SHUTDOWN }
    "init" | "telinit" => { "0|1|6|s" => SHUTDOWN }
    "kill" => { "" if signals_everything => SHUTDOWN }
    "killall5" => { "" => SHUTDOWN }

    "iptables" | "ip6tables" | "iptables-legacy" | "iptables-nft" | "ebtables"
    | "arptables": options("-t= -j= -p=") => {
        "-A|-D|-I|-R|-F|-X|-P|-N|-E|--append|--delete|--insert|--replace|--flush|--delete-chain|--policy|\
            --new-chain" => FIREWALL_CHANGE,
    }
    "iptables-restore" | "ip6tables-restore" => { "!-t|--test" => FIREWALL_CHANGE }
    "nft" | "ipset" => {
        "add*|create*|insert*|replace*|delete*|del|destroy*|flush* !-c|--check" => FIREWALL_CHANGE,
        "-f|--file !-c|--check" => FIREWALL_CHANGE,
    }
    "ufw" => {
        "enable|disable|reset|reload|default|allow|deny|reject|limit|delete|insert|prepend|\
            route" => FIREWALL_CHANGE,
    }
    "firewall-cmd" | "socketfilterfw" => { "" if sets_something => FIREWALL_CHANGE }
    "fail2ban-client" | "shorewall" => { "stop|clear|unban|set" => FIREWALL_CHANGE }
    "pfctl": options("-s= -a= -f= -F= -t= -T=") => { "-d|-e|-E|-f|-F !-n" => FIREWALL_CHANGE }
    "ip": long_options("-n= -netns=") => { "* add|del|delete|set|flush|change|replace" => NETWORK_CHANGE }
    "tc": long_options("") => { "* add|del|delete|change|replace" => NETWORK_CHANGE }
    "route" => { "add|del|delete|flush|change" => NETWORK_CHANGE }
    "ifconfig" => { "* ..up|down|netmask|alias|hw|ether|mtu|destroy" => NETWORK_CHANGE }
    "ifdown" | "ifup" => { "" => NETWORK_CHANGE }
    "nmcli" => {
        "* ..off|down|delete|modify|mod|add|disconnect" => NETWORK_CHANGE,
        "-s|--show-secrets" => SECRET_READ,
    }
    "wg-quick" | "tailscale" => { "up|down|funnel !status" => NETWORK_CHANGE }
    "netplan" => { "apply|try|set" => NETWORK_CHANGE }
    "networksetup": long_options("") => { "" if sets_something => NETWORK_CHANGE }

    "sysctl" => { "-w|--write|-p|--load|--system" => KERNEL_CHANGE, "..*=*" => KERNEL_CHANGE }
    "modprobe" => { "* !-n|-c|--showconfig|-D|--show-depends|-R" => KERNEL_CHANGE }
    "insmod" | "rmmod" | "kextload" | "kextunload" | "kexec" | "grub-install" | "grub2-install"
    | "update-grub"
    | "update-initramfs" | "grub-set-default" | "grub-reboot" => { "" => KERNEL_CHANGE }
    "grub-mkconfig" | "grub2-mkconfig" => { "-o|--output" => KERNEL_CHANGE }
    "grubby" => { "--update-kernel|--set-default|--remove-kernel" => KERNEL_CHANGE }
    "dkms" | "kmutil" | "bootctl" => { "install|remove|load|unload|update" => KERNEL_CHANGE }
    "efibootmgr" => { "-B|-c|-o|-n|-a|-A|--create|--delete-bootnum" => KERNEL_CHANGE }
    "nvram" => { "..*=*" => KERNEL_CHANGE, "-d|-c" => KERNEL_CHANGE }
    "bless" => { "--setBoot" => KERNEL_CHANGE }
    "mount" | "mount_nfs" | "mount_smbfs" | "mount_apfs": options("-t= -o= -O=") => {
        "*" => MOUNT,
        "-a|--all" => MOUNT,
    }
    "umount" | "swapoff" => { "" => MOUNT }
    "swapon" => { "* !-s|--show|--summary" => MOUNT, "-a|--all" => MOUNT }
    "losetup" => { "* * !-l|--list" => MOUNT, "* -f|--find|-d|--detach" => MOUNT }

    "chmod" => { "" if operand_sets_id => SET_UID }
    "install": options("-m= --mode= -o= -g= -t=") => { "-m|--mode" if mode_option_sets_id => SET_UID }
    "setcap" => { "* !-v" => SET_UID }
    "chattr" => { "..+*i*" => SECURITY_SWITCH, "-i" => SECURITY_SWITCH }
    "chflags" => { "schg|noschg|norestricted" => SECURITY_SWITCH }
    "setenforce" | "setsebool" | "aa-disable" | "aa-complain" | "aa-teardown" | "update-ca-certificates"
    | "update-ca-trust" => { "" => SECURITY_SWITCH }
    "semanage" | "semodule" | "auditctl" | "apparmor_parser" => {
        "-a|-d|-m|-i|-r|-R|-D|-e|--add|--delete|--modify" => SECURITY_SWITCH,
    }
    "mkcert": long_options("") => { "-install|-uninstall" => SECURITY_SWITCH }
    "trust" | "profiles" => { "anchor|install|remove" => SECURITY_SWITCH }
    "chcon" => { "*" => SECURITY_SWITCH }
    "mokutil" => { "--disable-validation|--import|--reset" => SECURITY_SWITCH }
    "csrutil" | "fdesetup" | "tccutil" => {
        "..disable|enable|clear|reset|remove|changerecovery" => SECURITY_SWITCH,
    }
    "spctl" => {
        "--master-disable|--master-enable|--global-disable|--global-enable|--add|--remove|\
            --disable" => SECURITY_SWITCH,
    }
    "xattr" => { "com.apple.quarantine -d" => SECURITY_SWITCH }
    "defaults": long_options("") => {
        "write|delete /Library/*|com.apple.alf|com.apple.loginwindow|com.apple.security*" => SECURITY_SWITCH,
        "write * LSQuarantine|askForPassword*" => SECURITY_SWITCH,
    }

    "hostnamectl" | "timedatectl" | "localectl" => { "set-*" => SYSTEM_CHANGE, "hostname *" => SYSTEM_CHANGE }
    "date": options("-d= -f= -r= -I=? -v= -s= --set=") => { "-s|--set" => SYSTEM_CHANGE }
    "systemsetup" | "scutil": long_options("") => { "" if sets_something => SYSTEM_CHANGE }
    "hostname" => { "* !-a|-A|-d|-f|-i|-I|-s" => SYSTEM_CHANGE }
    "hwclock" => { "--set|-w|--systohc|-s|--hctosys" => SYSTEM_CHANGE }
    "journalctl" => { "--vacuum-time|--vacuum-size|--vacuum-files" => SYSTEM_CHANGE }
    "softwareupdate" => { "-i|--install" => SYSTEM_CHANGE }
    "installer": long_options("") => { "-pkg|-package -target" => SYSTEM_CHANGE }
    "pmset" => { "* * !-g" => SYSTEM_CHANGE }
    "update-alternatives" | "alternatives" => { "--set|--install|--remove|--remove-all" => SYSTEM_CHANGE }
    "nixos-rebuild" | "darwin-rebuild" => { "switch|boot|test" => SYSTEM_CHANGE }
    "apt" | "apt-get" | "aptitude" | "dnf" | "yum" | "zypper" | "apk" | "snap": options("-o= -t= -y -q") => {
        "remove|purge|erase|del|dist-upgrade|full-upgrade !-s|--simulate|--assumeno" => SYSTEM_CHANGE,
    }
    "add-apt-repository" | "apt-add-repository" => { "* !-L|--list" => SYSTEM_CHANGE }
    "dpkg" => { "-r|--remove|-P|--purge" => SYSTEM_CHANGE }
    "rpm" => { "-e|--erase !--test" => SYSTEM_CHANGE }
    "pacman" => { "-R|--remove !-p|--print" => SYSTEM_CHANGE }
}

/// For programs whose commands are options that begin with a verb: `--add-port`, `-setdnsservers`.
fn sets_something(command: &ParsedCommand) -> bool {
    const VERBS: &str =
        "set*|add*|remove*|delete*|create*|new-*|change-*|panic-o*|*reload|unblock*|block*";
    command
        .args
        .options
        .iter()
        .any(|option| crate::risk::pattern::one_of(VERBS, option.name))
}

/// `-1` is a signal as the first argument, and every process after it. Process 1 is init.
fn signals_everything(command: &ParsedCommand) -> bool {
    match command.invocation.args {
        [only] => only.text == "1",
        [first, rest @ ..] => {
            !matches!(first.text.as_str(), "-0" | "-l" | "-L")
                && rest
                    .last()
                    .is_some_and(|last| matches!(last.text.as_str(), "-1" | "1"))
        }
        [] => false,
    }
}

fn operand_sets_id(command: &ParsedCommand) -> bool {
    command.args.operand(0).is_some_and(sets_id)
}

fn mode_option_sets_id(command: &ParsedCommand) -> bool {
    command.args.values("-m --mode").any(sets_id)
}

/// Whether a mode, in octal or in letters, turns on set-uid or set-gid.
fn sets_id(mode: &str) -> bool {
    match u32::from_str_radix(mode, 8) {
        Ok(bits) => bits & 0o6000 != 0,
        Err(_) => mode
            .split(',')
            .filter_map(|clause| clause.split_once(['+', '=']))
            .any(|(_, added)| {
                added
                    .split('-')
                    .next()
                    .is_some_and(|letters| letters.contains('s'))
            }),
    }
}
