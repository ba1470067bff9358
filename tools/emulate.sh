# shellcheck shell=bash
# Runs the kernels and the main job on other processors, under qemu. This shows answers, not speed.

# Unpacks Debian's arm64 libraries into a folder, without touching the system's own packages.
make_sysroot() {
    local state=$1.apt package
    mkdir -p "$state"/{lists,archives}/partial "$1.partial"
    touch "$state/status"
    local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)"
        -o Dir::State::Lists="$state/lists" -o Dir::State::status="$state/status" -o Dir::Cache="$state")
    "${apt[@]}" update
    "${apt[@]}" install -y --download-only --no-install-recommends libc6-dev libsimde-dev "${LIBRARY_PACKAGES[@]}"
    for package in "$state"/archives/*.deb; do
        dpkg-deb --extract "$package" "$1.partial"
    done
    # Links such as libm.so are absolute, and would lead out of the folder.
    find "$1.partial" -type l -lname '/*' -printf '%p\0%l\0' |
        while IFS= read -r -d '' link && IFS= read -r -d '' target; do ln -sfn "$1$target" "$link"; done
    mv "$1.partial" "$1"
}

emulate() {
    need_packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
    need_python test
    local sysroot=$PWD/build-aarch64/sysroot model
    [[ -d $sysroot ]] || make_sysroot "$sysroot"
    build_in build-aarch64 --toolchain cmake/aarch64.cmake -DCMAKE_SYSROOT="$sysroot" -DSOLITON_MICROBENCHMARKS=OFF
    ctest --test-dir build-aarch64 --parallel "$(nproc)" --output-on-failure --label-regex unit
    SOLITON_BUILD=$PWD/build-aarch64 SOLITON_EMULATOR="qemu-aarch64 -L $sysroot" python -m pytest tests/python/test_main_job.py
    build_in build
    for model in Haswell Nehalem; do # without AVX-512, and without AVX2
        SOLITON_EMULATOR="qemu-x86_64 -cpu $model" python -m pytest tests/python/test_main_job.py
    done
}
