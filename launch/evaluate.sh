#!/usr/bin/env bash
# Evaluates runs, checkpoints or folders of runs:  launch/evaluate.sh DIR... [--checkpoint=all]
# Flags go to truce-eval.
set -euo pipefail
source "$(dirname "$0")/environment.sh"

runs=() flags=()
while [ $# -gt 0 ]; do
  case "$1" in
    --workdir=*) runs+=("$1") ;;
    --workdir) ;;
    --*=* | --help*) flags+=("$1") ;;
    --*) flags+=("$1=${2:-}") && shift ;; # Every flag of truce-eval takes a value.
    *) runs+=("--workdir=$1") ;;
  esac
  shift || true
done
if [ "${#runs[@]}" -eq 0 ]; then
  echo "usage: $0 DIR... [--split=validation|test] [--checkpoint=best|latest|all|STEP]" >&2
  exit 2
fi
command -v truce-eval >/dev/null || use_environment
exec truce-eval "${runs[@]}" ${flags[@]+"${flags[@]}"}
