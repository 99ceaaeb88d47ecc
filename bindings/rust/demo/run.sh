#!/usr/bin/env bash
# ./run demo [IMAGE [OUTPUT]]: fills in the defaults, and runs the demo in the user's own folder.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../.." && pwd)
export MILLRACE_LIBRARY=${MILLRACE_LIBRARY:-$root/build/libmillrace.so}
cd "${INIT_CWD:-.}" # pixi starts a task in the root, and leaves the user's folder in this variable

sample='from matplotlib import cbook; print(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False))'
image=${1:-$(python -c "$sample")}
output=${2:-$root/build/demo.png}
manifest=$root/bindings/rust/Cargo.toml
exec cargo run --manifest-path "$manifest" -- "$image" "$output" "${@:3}"
