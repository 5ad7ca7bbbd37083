# Sourced by run and test: makes .venv if it is missing or stale. $extras names the optional dependencies to add.
root=$(cd "$(dirname "$0")/.." && pwd)
venv=$root/.venv
stamp=$venv/installed$extras

if ! cat "$root/pyproject.toml" "$root/constraints.txt" | cmp -s - "$stamp"; then
    echo "Setting up $venv" >&2
    if [ ! -x "$venv/bin/pip" ]; then
        for python in python3 python3.13 python3.12 python3.11 python ""; do
            "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
        done
        [ -n "$python" ] || { echo "Python 3.11 or later is needed." >&2; exit 2; }
        "$python" -m venv "$venv" >&2
    fi
    "$venv/bin/pip" install --quiet --disable-pip-version-check uv >&2
    # uv takes seconds where pip takes minutes, but only pip reads pip.conf.
    (cd "$root" && "$venv/bin/uv" pip install --quiet --python "$venv/bin/python" -c constraints.txt -e ".$extras") >&2 ||
        (cd "$root" && "$venv/bin/pip" install --quiet --disable-pip-version-check -c constraints.txt -e ".$extras") >&2
    cat "$root/pyproject.toml" "$root/constraints.txt" >"$stamp"
fi
