# Sourced by the other scripts: makes and activates a virtual environment with truce-jax in it.
# TRUCE_VENV chooses its place (default .venv), and PYTHON the interpreter.
root="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"

use_environment() {  # use_environment [EXTRAS]
  local venv="${TRUCE_VENV:-$root/.venv}" extras="${1:-}" python="${PYTHON:-python3}"
  local stamp="$venv/.installed-${extras:-core}"
  if [ ! -x "$venv/bin/python" ]; then
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: set PYTHON.")'
    "$python" -m venv "$venv"
  fi
  source "$venv/bin/activate"
  if ! cmp -s "$root/setup.cfg" "$stamp"; then
    echo "Installing truce-jax into $venv" >&2
    python -m pip install --quiet --disable-pip-version-check --editable "$root${extras:+[$extras]}" >&2
    cp "$root/setup.cfg" "$stamp"
  fi
}
