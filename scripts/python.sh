# Sourced by the other scripts: makes Python environments, with the machine's Python or with uv.

# Prints a Python from 3.11 on that can make an environment with pip in it. Debian's may not.
find_python() {
    is_fit="import ensurepip, sys, venv; sys.exit(sys.version_info < (3, 11))"
    for candidate in "${PYTHON:-}" python3 python3.14 python3.13 python3.12 python3.11 python; do
        if "$candidate" -c "$is_fit" 2>/dev/null; then
            echo "$candidate"
            return
        fi
    done
    return 1
}

# make_environment DIR: replaces whatever is there.
make_environment() {
    if python=$(find_python); then
        "$python" -m venv --clear "$1"
    elif command -v uv >/dev/null; then
        rm -rf "$1" && uv venv --quiet --no-project --python '>=3.11,<3.15' "$1"
    else
        echo "Margent needs Python 3.11 or later with its venv module (on Debian and Ubuntu," \
            "the package python3-venv), or uv. Install either one and run this again." >&2
        return 1
    fi
}

# fetch_model DIR: with the Margent in that environment. Being offline is no failure.
fetch_model() {
    "$1/bin/python" -P -m margent_daemon.search.embeddings.download ||
        echo 'Searches go by words alone until you run `margent embed`.'
}

# install_into DIR CHECKOUT: builds Margent afresh.
install_into() {
    "$1/bin/python" -I "$2/scripts/packages.py" "$2"
}

# compile_bytecode DIR: of what a start imports, which would otherwise keep the first hook waiting.
compile_bytecode() {
    "$1/bin/python" -I -c 'import margent_daemon.service.server, margent_hooks.hook'
}
