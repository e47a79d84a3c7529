# Phones, tablets and their simulators.

programs:
  adb:
    options: -s= -t= -H= -P= -d -e
    commands:
      shell:
        options: -n -t -T -x
        runs: {command: joined, remote: true}
        prompts: {when: $}
    risks:
      device_wipe: shell cmd package clear
  pm:
    options: --user=
    help: never
    risks:
      device_wipe: clear !--cache-only
  fastboot:
    options: -s= --slot=
    risks:
      device_wipe:
        - -w
        - erase|format|format:*|wipe-super
        - flashing|oem unlock|lock
  emulator:
    style: [unbundled]
    risks:
      device_wipe: -wipe-data
  simctl:
    risks:
      device_wipe:
        - erase
        - delete !unavailable
