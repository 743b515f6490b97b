#!/usr/bin/env bash
# Runs COMMAND with each line of ARGS as one argument.
set -euo pipefail

command=(proofwalk "$COMMAND")
case $COMMAND in run | merge) command+=("--out=$OUT") ;; esac
while read -r line; do
  [ -z "$line" ] || command+=("$line")
done <<<"${ARGS//$'\r'/}"
exec "${command[@]}"
