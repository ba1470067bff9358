# shellcheck shell=bash disable=SC2034
# Installs what the commands of ./dev need.

LIBRARY_PACKAGES=(libjemalloc-dev liburing-dev libzstd-dev libsnappy-dev liblz4-dev libdeflate-dev libbrotli-dev
    libjansson-dev libavro-dev libroaring-dev libxxhash-dev libmurmurhash-dev libpcre2-dev libutf8proc-dev nettle-dev
    libedit-dev libcmocka-dev)
BUILD_PACKAGES=(build-essential cmake ninja-build pkg-config python3-dev tzdata libsimde-dev libbenchmark-dev
    "${LIBRARY_PACKAGES[@]}")
TEST_PACKAGES=(git file time default-jre-headless procps)

need_packages() {
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Installs the named files of tools/requirements into .venv, and puts it first on the PATH.
need_python() {
    need_packages python3-venv
    [[ -x .venv/bin/pip ]] || python3 -m venv .venv
    export PATH=$PWD/.venv/bin:$PATH
    local name
    for name in "$@"; do
        if ! cmp -s "tools/requirements/$name.txt" ".venv/$name.installed"; then
            pip install --quiet --disable-pip-version-check -r "tools/requirements/$name.txt"
            cp "tools/requirements/$name.txt" ".venv/$name.installed"
        fi
    done
}
