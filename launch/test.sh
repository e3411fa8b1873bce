#!/usr/bin/env bash
# Installs what the checks need, then runs ruff, mypy and pytest. Arguments go to pytest.
set -euo pipefail
source "$(dirname "$0")/environment.sh"
use_environment test
cd "$root"

ruff check .
ruff format --check .
mypy
pytest --numprocesses=2 --dist=loadfile "$@"
