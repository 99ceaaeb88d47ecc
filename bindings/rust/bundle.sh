#!/usr/bin/env bash
# bundle.sh FOLDER: builds the programs that a machine without Cargo needs, and copies them there.
#
#   api, cli       the tests of the crate, and of the demo
#   millrace-demo  the demo, for photograph.jpg
#   overhead       the benchmark
#
# They find libmillrace.so through LD_LIBRARY_PATH.
set -euo pipefail

mkdir -p "${1:?usage: bundle.sh FOLDER}"
folder=$(realpath "$1")
cd "$(dirname "${BASH_SOURCE[0]}")"
export MILLRACE_LIBRARY=${MILLRACE_LIBRARY:-$(realpath ../../build/libmillrace.so)}

{
  cargo test --no-run --all-features --message-format=json-render-diagnostics
  cargo bench --no-run -p millrace --features cudarc --bench overhead --message-format=json-render-diagnostics
} | python -c '
import json, shutil, sys
from matplotlib import cbook

for message in map(json.loads, sys.stdin):
    if message.get("executable"):
        shutil.copy(message["executable"], sys.argv[1] + "/" + message["target"]["name"])
shutil.copy(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False), sys.argv[1] + "/photograph.jpg")
' "$folder"
