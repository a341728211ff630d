#!/bin/sh
# Usage: test.sh SUNABA PLUGIN_FOLDER TOOL
# Installs the plugin in a data folder of its own, and runs the tool there.
set -eu

sunaba=$1
SUNABA_HOME=$(mktemp -d)
export SUNABA_HOME
trap '"$sunaba" stop; rm -rf "$SUNABA_HOME"' EXIT

"$sunaba" plugin install "$2"
"$sunaba" run "$3"
