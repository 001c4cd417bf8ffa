#!/bin/sh
# The `talaria` command, on the Node inside the app. An agent may start this with any PATH, hence `command -p`.
self=$(command -p readlink -f "$0")
contents=${self%/Resources/bin/talaria}
ELECTRON_RUN_AS_NODE=1 exec "$contents/MacOS/Talaria" "$contents/Resources/app.asar/out/main/cli.js" "$@"
