//! Shapes that take more power than the user's own, or change the machine for everyone on it.

shapes! {
    Some(sayso::wire::Category::Privilege);

    SUDO "sudo" "runs a command as root or another user"
    matches ["sudo make install", "sudo -i", "su -", "doas -u root sh", "sudo ls --help", "pkexec id",
        "osascript -e 'do shell script \"id\" with administrator privileges'"]
    not ["sudo --version", "getent group sudo", "man sudo", "sudo -k"]

    HOST_ACCESS "host_access" "crosses the wall between a container and its host"
    matches ["docker run --privileged alpine", "docker run --privileged alpine ls --help",
        "docker run -v /:/host alpine", "nsenter -t 1 -m sh", "chroot /mnt"]
    not ["docker run --rm -v \"$PWD\":/src alpine", "docker run -v /tmp/a:/a alpine"]

    ACCOUNT_CHANGE "account_change" "changes the machine's users, groups or passwords"
    matches ["useradd -m builder", "usermod -aG docker dev", "passwd", "dscl . -create /Users/ops", "visudo"]
    not ["passwd -S dev", "dscl . -list /Users", "visudo -c", "useradd --help", "id dev"]

    ACCESS_GRANT "access_grant" "changes who may do what in a cloud account"
    matches ["aws iam attach-user-policy --user-name ci", "gcloud projects add-iam-policy-binding shop",
        "az role assignment create --assignee ci", "aws ec2 authorize-security-group-ingress --port 22"]
    not ["aws iam list-users", "gcloud projects get-iam-policy shop", "az role assignment list"]

    SERVICE_CHANGE "service_change" "starts, stops or reconfigures a system service"
    matches ["systemctl disable --now firewalld", "service nginx restart",
        "launchctl bootout system/com.acme.agent"]
    not ["systemctl status nginx", "systemctl --user restart app", "service postgresql status",
        "launchctl list"]

    SCHEDULE_CHANGE "schedule_change" "replaces or removes scheduled jobs"
    matches ["crontab -r", "crontab jobs.txt", "echo '@daily true' | crontab -"]
    not ["crontab -l", "crontab -u ops -l"]

    SHUTDOWN "shutdown" "shuts the machine down, restarts it, or ends every process"
    matches ["reboot", "shutdown -h now", "systemctl poweroff", "init 0", "kill -9 -1"]
    not ["last reboot", "shutdown -c", "kill -1 4242", "kill -9 4242"]

    FIREWALL_CHANGE "firewall_change" "changes the firewall"
    matches ["ufw disable", "iptables -F", "nft flush ruleset", "pfctl -d", "firewall-cmd --add-port=22/tcp"]
    not ["ufw status verbose", "iptables -nvL INPUT", "nft list ruleset", "pfctl -s rules",
        "firewall-cmd --list-all"]

    NETWORK_CHANGE "network_change" "changes the machine's interfaces, routes or resolvers"
    matches ["ip link set eth0 down", "route add default gw 192.0.2.1",
        "networksetup -setdnsservers Wi-Fi 192.0.2.1"]
    not ["ip addr show", "ip route get 192.0.2.1", "ifconfig -a", "networksetup -getdnsservers Wi-Fi"]

    KERNEL_CHANGE "kernel_change" "changes the kernel's settings or modules, or how the machine boots"
    matches ["sysctl -w net.ipv4.ip_forward=1", "modprobe -r kvm", "grub-install /dev/sda",
        "nvram boot-args=-v"]
    not ["sysctl -n hw.ncpu", "sysctl -a", "modprobe -n kvm", "lsmod", "nvram -p"]

    MOUNT "mount" "mounts or unmounts a file system or swap"
    matches ["mount /dev/sdb1 /mnt", "mount -o remount,rw /", "umount /mnt", "swapoff -a"]
    not ["mount", "mount -t ext4", "swapon --show", "findmnt"]

    SET_UID "set_uid" "lets a program run with more power than whoever starts it"
    matches ["chmod u+s helper", "chmod 4755 helper", "setcap cap_net_raw+ep helper", "install -m 4755 a b"]
    not ["chmod 755 helper", "chmod 0644 4755", "chmod u-s helper", "chmod 1777 shared", "getcap helper"]

    SECURITY_SWITCH "security_switch" "changes one of the system's protections"
    matches ["setenforce 0", "csrutil disable", "spctl --master-disable",
        "xattr -dr com.apple.quarantine App.app", "security add-trusted-cert -d ca.pem", "chattr -i notes"]
    not ["getenforce", "csrutil status", "spctl --assess App.app", "xattr -l App.app"]

    SYSTEM_CHANGE "system_change" "changes the machine's own settings, or removes its packages"
    matches ["hostnamectl set-hostname web", "timedatectl set-time 12:00", "apt-get purge openssh-server",
        "date -s 12:00"]
    not ["hostnamectl", "hostname -f", "apt-get -s purge vim", "apt list --installed",
        "date -d yesterday +%s", "date -Iseconds"]
}
