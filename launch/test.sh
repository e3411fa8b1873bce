#!/usr/bin/env bash
# Installs what the checks need, then runs ruff, mypy and pytest. Arguments go to pytest.
set -euo pipefail
source "$(dirname "$0")/environment.sh"

install_programs() {  # The tests draw with these. Without apt, they say what is missing.
  local packages=() as_root=()
  [ -n "$(type -P chromium chromium-browser google-chrome)" ] || packages+=(chromium fonts-dejavu-core)
  type -P dot >/dev/null || packages+=(graphviz)
  if [ "${#packages[@]}" -gt 0 ] && type -P apt-get >/dev/null; then
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${packages[@]}" >/dev/null
  fi
}

install_programs &
programs=$!
use_environment test
cd "$root"

ruff check .
ruff format --check .
mypy --num-workers=2
wait $programs
pytest --numprocesses=2 --dist=loadfile --no-loadscope-reorder "$@"
