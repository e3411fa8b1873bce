#!/usr/bin/env bash
# Evaluates one or many runs into one table:  launch/evaluate.sh DIR... [--split=validation]
# Flags, written as --name=value, go to truce-eval.
set -euo pipefail
source "$(dirname "$0")/environment.sh"

runs=() flags=()
for argument in "$@"; do
  if [[ "$argument" == --* ]]; then flags+=("$argument"); else runs+=("--workdir=$argument"); fi
done
if [ "${#runs[@]}" -eq 0 ]; then
  echo "usage: $0 DIR... [--split=validation|test] [--checkpoint=best|latest]" >&2
  exit 2
fi
command -v truce-eval >/dev/null || use_environment
exec truce-eval "${runs[@]}" ${flags[@]+"${flags[@]}"}
