#!/usr/bin/env bash
# Installs the oldest and the newest allowed libraries on the oldest and the newest Python, and in
# each of the four trains, evaluates, captions and narrates. It needs micromamba.
# Usage: launch/check_versions.sh [FOLDER]    (default: runs/versions)
set -euo pipefail
source "$(dirname "$0")/environment.sh"
folder="${1:-$root/runs/versions}"
mkdir -p "$folder"
cd "$folder"
unset PYTHONPATH

try() {  # try VERSION RESOLUTION
  local place="$PWD/$1-$2" python="$PWD/python-$1/bin/python"
  local uv="$PWD/python-$1/bin/uv" bin="$PWD/$1-$2/bin"
  "$uv" venv --quiet --clear --python "$python" "$place"
  # On a new Python, the oldest release that counts is the oldest that was built for it.
  "$uv" pip install --quiet --python "$bin/python" --resolution "$2" \
    --only-binary numpy,scipy,matplotlib --requirements <("$python" - "$root/setup.cfg" <<'PYTHON'
import configparser, sys

setup = configparser.ConfigParser()
setup.read(sys.argv[1])
print(setup["options"]["install_requires"])
PYTHON
  )
  "$uv" pip install --quiet --python "$bin/python" --no-deps "$root"
  "$uv" pip freeze --quiet --python "$bin/python" | grep -E '^(jax|flax|orbax-checkpoint|numpy|matplotlib)=' | xargs
  export TRUCE_CACHE_DIR="$place/cache"
  "$bin/truce-train" --config="${CONFIG:-generated}" --config.train.epochs=1 --workdir="$place/run"
  "$bin/truce-eval" --workdir="$place/run" --split=validation
  "$bin/python" - <<'PYTHON'
import matplotlib.figure, pathlib, truce_jax

axes = matplotlib.figure.Figure().subplots()
axes.plot([3, 4, 4, 5, 9, 14, 8, 5, 4, 4, 3])
print(truce_jax.describe_axes(axes))
pathlib.Path("series.csv").write_text("value\n" + "".join(f"{n * n}\n" for n in range(40)))
PYTHON
  "$bin/truce-caption" series.csv
  "$bin/truce-narrate" "$root/narrative/examples/simulated_household.csv" --domain=adl --day=2024-03-20
}

status=0
for version in ${PYTHONS:-3.11 3.14}; do
  if [ ! -x "python-$version/bin/uv" ]; then
    micromamba create --quiet --yes --prefix "$PWD/python-$version" --channel conda-forge "python=$version" pip
    "python-$version/bin/python" -m pip install --quiet uv
  fi
  for resolution in lowest-direct highest; do
    log="$PWD/$version-$resolution.log"
    try "$version" "$resolution" >"$log" 2>&1 &  # In a condition, bash would ignore its errors.
    if wait $!; then verdict=works; else verdict="FAILS, see $log" status=1; fi
    echo "Python $version, $(grep -m1 '^flax=' "$log" || echo "$resolution"): $verdict"
  done
done
exit $status
