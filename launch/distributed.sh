#!/usr/bin/env bash
# Trains on several hosts, with one process on each:
#
#   launch/distributed.sh HOST,HOST,... --config=NAME --workdir=DIR [other truce-train flags]
#
# Hosts are reached by ssh, apart from localhost, and must all see this folder, the environment
# and DIR at the same paths. The first host coordinates on TRUCE_PORT (default 8476), so the
# others must be able to reach it by the name given. Ctrl-C or SIGTERM saves and stops them all.
set -euo pipefail

if [ $# -lt 2 ] || [[ $1 == -* ]]; then
  echo "usage: $0 HOST,HOST,... --config=NAME --workdir=DIR [other truce-train flags]" >&2
  exit 2
fi
IFS=, read -ra hosts <<<"$1"
shift

if ! command -v truce-train >/dev/null; then
  source "$(dirname "$0")/environment.sh"
  use_environment
fi
command=(env)
for name in TRUCE_DATA_DIR TRUCE_CACHE_DIR; do
  if [ -n "${!name:-}" ]; then command+=("$name=${!name}"); fi
done
command+=("$(command -v truce-train)" "$@" "--process_count=${#hosts[@]}")
command+=("--coordinator=${hosts[0]#*@}:${TRUCE_PORT:-8476}")

# ssh passes on no signals, but it does pass on the end of its input. So every process reads this
# pipe, which closes when the keeper is killed or this script dies, and then gets SIGTERM.
exec 3< <(while kill -0 $$ 2>/dev/null; do sleep 1; done 2>/dev/null)
keeper=$!
stop_all() { kill "$keeper" 2>/dev/null || true; }
trap stop_all INT TERM EXIT

run_on_host() {  # run_on_host PROCESS_ID
  local host="${hosts[$1]}" script
  script="cd $(printf %q "$PWD") || exit; exec 3<&0
    $(printf '%q ' "${command[@]}" "--process_id=$1") </dev/null 3<&- & trainer=\$!
    (cat <&3; kill \$trainer) >/dev/null 2>&1 &
    wait \$trainer"
  case "$host" in
    localhost | 127.0.0.1) bash -c "$script" ;;
    *) ssh -o BatchMode=yes "$host" "bash -c '${script//\'/\'\\\'\'}'" ;;
  esac
}

jobs=()
for id in "${!hosts[@]}"; do
  (
    run_on_host "$id" <&3 || { status=$?; stop_all; exit "$status"; }
  ) &
  jobs+=($!)
done

# When one process fails, the others are stopped and end with 143. That must not hide the cause.
stopped=143 result=0
for job in "${jobs[@]}"; do
  while :; do  # A trapped signal ends `wait` early.
    status=0
    wait "$job" || status=$?
    kill -0 "$job" 2>/dev/null || break
  done
  if ((status && (result == 0 || result == stopped))); then result=$status; fi
done
exit "$result"
