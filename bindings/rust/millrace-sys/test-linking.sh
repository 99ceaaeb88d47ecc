#!/usr/bin/env bash
# Checks how the crates find the library, and what they say when it is missing or too old.
# Needs MILLRACE_LIBRARY to name a good one.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/.."
good=$MILLRACE_LIBRARY
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

shared_library() { "${CC:-cc}" -shared -fPIC -xc - -o "$work/$1" <<<"$2"; }
shared_library old.so 'int millrace_abi_version(void) { return 0; }'
shared_library other.so 'int other;'
echo text >"$work/text.so"

# expect STATUS TEXT COMMAND...: the command ends with that status, and prints that text.
expect() {
  local status=0
  "${@:3}" >"$work/log" 2>&1 || status=$?
  if [[ $status != "$1" ]] || ! grep -qF -- "$2" "$work/log"; then
    cat "$work/log"
    echo "FAILED: expected status $1 and '$2', got status $status" >&2
    exit 1
  fi
  echo "ok: ${2//$work\//}"
}

# A target folder of its own, since each change of library rebuilds all that depends on it.
check() {
  env -u MILLRACE_LIBRARY PKG_CONFIG_LIBDIR="$work" PKG_CONFIG_PATH= "$@" \
    cargo check -vv -p millrace-sys --target-dir target/linking
}

expect 101 "there is no file $work/missing.so" check MILLRACE_LIBRARY="$work/missing.so"
expect 101 "is a relative path" check MILLRACE_LIBRARY=build/libmillrace.so
expect 101 "text.so does not load" check MILLRACE_LIBRARY="$work/text.so"
expect 101 "other.so is not Millrace" check MILLRACE_LIBRARY="$work/other.so"
expect 101 "old.so is too old" check MILLRACE_LIBRARY="$work/old.so"
expect 101 "was not found, and could not be built" check MILLRACE_CUDA=OFF CXX="$work/missing"
expect 101 "MILLRACE_CUDA is ON, but no nvcc" check MILLRACE_CUDA=ON CUDACXX="$work/missing"
expect 0 Finished check DOCS_RS=1 MILLRACE_LIBRARY="$work/missing.so"

printf 'libdir=%s\nName: millrace\nDescription: test\nVersion: 99.0.0\n' "${good%/*}" >"$work/millrace.pc"
expect 0 "lib_dir=${good%/*}" check

# A program that was built against a good library, and then meets an old one.
expect 101 "that was loaded is too old" cargo test --all-features --test api \
  --config "target.'cfg(unix)'.runner=['env', 'LD_PRELOAD=$work/old.so']" ops::scan::cpu
