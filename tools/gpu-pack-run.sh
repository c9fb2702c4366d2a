#!/bin/sh
# Runs the checks of the pack that holds this script. Any arguments go to `testkit replay`.
#
# A kernel that faults makes the device useless to its process, so the checks after it run in a new one.
here=$(dirname "$0")
log=$(mktemp)
trap 'rm -f "$log" "$log.failed"' EXIT
after=''
while :; do
  { timeout 600 "$here/testkit" replay --after "$after" "$@" "$here/checks" || : >"$log.failed"; } | tee "$log"
  after=$(sed -n 's/^stopped by a fault in //p' "$log")
  [ -n "$after" ] || break
done
[ ! -e "$log.failed" ]
