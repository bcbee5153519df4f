#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the autograder's image.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=${here%/source}
export DEBIAN_FRONTEND=noninteractive

install() { apt-get update -q && apt-get install -qy --no-install-recommends "$@"; }

languages="@APT@"
if [ -n "$languages" ] && ! dpkg -s $languages >/dev/null 2>&1; then install $languages; fi

if ! python@PYTHON@ -m venv "$root/venv"; then
    # The image has another Python than the one that the exam was checked with, so fetch that one.
    install python3-venv libseccomp2
    python3 -m venv "$root/uv"
    "$root/uv/bin/pip" install uv
    UV_PYTHON_INSTALL_DIR="$root/python" "$root/uv/bin/uv" venv --clear --seed --managed-python \
        --python @PYTHON@ "$root/venv"
fi

"$root/venv/bin/python" -m pip install "$root/source/@WHEEL@" -r "$root/source/requirements.txt"
if [ -d "$root"/venv/lib/python@PYTHON@/site-packages/bash_kernel ]; then
    "$root/venv/bin/python" -m bash_kernel.install --sys-prefix
fi
