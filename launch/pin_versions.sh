#!/usr/bin/env bash
# Rewrites launch/constraints.txt with the newest versions that setup.cfg allows, for every
# supported Python and platform. It needs uv. Run launch/test.sh afterwards.
set -euo pipefail
cd "$(dirname "$0")/.."
uv pip compile --quiet --universal --python-version 3.11 --upgrade --no-annotate \
  --custom-compile-command launch/pin_versions.sh --extra test setup.cfg \
  --output-file launch/constraints.txt
