# Sourced by scripts/demo and scripts/test. Makes .venv, and installs the project into it at the
# pinned versions, unless that was done for the same requirements. PYTHON chooses the interpreter.

root=$(cd "$(dirname "$0")/.." && pwd)
case $(uname -s) in
MINGW* | MSYS*) bin=$root/.venv/Scripts ;;
*) bin=$root/.venv/bin ;;
esac

# The argument is a list of extras in brackets, or nothing.
install_project() {
    # One that was made with a Python that does not suit, or that has since gone, is made anew.
    if [ ! -x "$bin/pip" ] || ! PYTHON=$bin/python "$root/deploy/find-python" >/dev/null 2>&1; then
        python=$("$root/deploy/find-python")
        "$python" -m venv --clear "$root/.venv"
    fi
    wanted=$({ echo "$root$1"; cat "$root/pyproject.toml" "$root/constraints.txt"; } | cksum)
    if ! grep -qxF "$wanted" "$root/.venv/installed" 2>/dev/null; then
        echo "Installing into .venv. This takes a minute, once." >&2
        "$bin/pip" install --quiet --disable-pip-version-check \
            --constraint "$root/constraints.txt" --editable "$root$1"
        echo "$wanted" >>"$root/.venv/installed"
    fi
}
