# shellcheck shell=bash
# The tests under sanitizers, and the fuzz targets, which share the AddressSanitizer build.

build_sanitized() {
    local -A checks=([address]="address,undefined,fuzzer-no-link" [thread]=thread)
    need_packages clang libclang-rt-dev llvm
    build_in "build-$1" -DCMAKE_C_COMPILER=clang -DSOLITON_SANITIZE="${checks[$1]}" -DSOLITON_MICROBENCHMARKS=OFF
}

sanitize() {
    build_sanitized "$1"
    export UBSAN_OPTIONS=print_stacktrace=1 TSAN_OPTIONS=halt_on_error=1
    if [[ $1 == thread ]]; then
        ctest --test-dir build-thread --parallel "$(nproc)" --output-on-failure --tests-regex 'sql|concurrency|parallel|control'
        return
    fi
    ctest --test-dir build-address --parallel "$(nproc)" --output-on-failure
    need_python test
    # Other files load the library into Python, which has no sanitizer's runtime.
    local files
    mapfile -t files < <(grep -l 'mark.sanitized' tests/python/*.py)
    SOLITON_BUILD=$PWD/build-address python -m pytest -n auto -m sanitized "${files[@]}"
}

fuzz() {
    local budget=(-seed=1 -runs=5000 -max_total_time=30) target
    (($# == 0)) || budget=(-max_total_time="$1")
    build_sanitized address
    need_python test
    export SOLITON_FUZZ_FOLDER=build-address/seeds
    python tests/fuzz/make_seeds.py "$SOLITON_FUZZ_FOLDER"
    for target in build-address/fuzz/*; do
        "$target" "${budget[@]}" -timeout=20 -artifact_prefix=build-address/ -verbosity=0 -print_funcs=0 -print_final_stats=1 \
            "$SOLITON_FUZZ_FOLDER/${target##*/}"
    done
}
