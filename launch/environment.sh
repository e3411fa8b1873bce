# Sourced by the other scripts: makes and activates a virtual environment with truce-jax in it.
# TRUCE_VENV chooses its place (default .venv), and PYTHON the interpreter.
root="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"

use_environment() {  # use_environment [EXTRAS]
  local venv="${TRUCE_VENV:-$root/.venv}" extras="${1:-}" python="${PYTHON:-python3}"
  local stamp="$venv/.installed-${extras:-core}" constraints="$root/launch/constraints.txt"
  if [ ! -x "$venv/bin/python" ]; then
    "$python" -c 'import sys; sys.exit(None if (3, 11) <= sys.version_info < (3, 15) else "Python 3.11 to 3.14 is needed: set PYTHON.")'
    "$python" -m venv "$venv"
  fi
  source "$venv/bin/activate"
  # Nothing is compiled below, as little of what is installed is ever imported. So Python must
  # be free to keep what it compiles, or every process would compile JAX again.
  unset PYTHONDONTWRITEBYTECODE
  if ! cat "$root/setup.cfg" "$constraints" | cmp -s - "$stamp"; then
    echo "Installing truce-jax into $venv" >&2
    local wanted=(--quiet --constraint "$constraints" --editable "$root${extras:+[$extras]}")
    # uv takes a quarter of pip's time, but it does not know of a mirror in pip's settings.
    { python -m pip install --quiet --disable-pip-version-check uv && uv pip install "${wanted[@]}"; } >&2 ||
      python -m pip install --disable-pip-version-check --no-compile "${wanted[@]}" >&2
    cat "$root/setup.cfg" "$constraints" >"$stamp"
  fi
}
