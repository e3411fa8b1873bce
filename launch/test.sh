#!/usr/bin/env bash
# Installs what the checks need, then runs ruff, mypy and pytest. Arguments go to pytest.
set -euo pipefail
source "$(dirname "$0")/environment.sh"

install_browser() {  # The tests of pages drive it. Elsewhere they say how to get one.
  if [ -z "$(type -P chromium chromium-browser google-chrome)" ] && type -P apt-get >/dev/null; then
    local as_root=()
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core >/dev/null
  fi
}

install_browser &
browser=$!
use_environment test
cd "$root"

ruff check .
ruff format --check .
mypy
wait $browser
pytest --numprocesses=2 --dist=loadfile "$@"
