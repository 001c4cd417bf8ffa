#!/bin/sh
# The `talaria` command, on the Node inside the app. With --desktop, as the menu entry has, it is the app itself.
# An agent may start this with any PATH, hence `command -p`.
self=$(command -p readlink -f "$0")
folder=${self%/*}

# An AppImage puts this first where the system forbids Chromium's sandbox. Only the app has a use for it.
sandbox=
if [ "$1" = --no-sandbox ]; then
  sandbox=$1
  shift
fi

if [ "$1" = --desktop ]; then
  shift
  unset ELECTRON_RUN_AS_NODE
  exec "$folder/talaria-app" ${sandbox:+"$sandbox"} "$@"
fi
ELECTRON_RUN_AS_NODE=1 exec "$folder/talaria-app" "$folder/resources/app.asar/out/main/cli.js" "$@"
