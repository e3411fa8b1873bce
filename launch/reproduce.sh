#!/usr/bin/env bash
# Runs every experiment of the TRUCE paper, and writes the tables and figures. See --help.
set -euo pipefail
source "$(dirname "$0")/environment.sh"
command -v truce-eval >/dev/null || use_environment

export PYTHONPATH="$root${PYTHONPATH:+:$PYTHONPATH}"
exec "$(dirname "$(command -v truce-eval)")/python" -m launch.reproduce "$@"
