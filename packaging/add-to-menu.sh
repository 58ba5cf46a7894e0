#!/bin/sh
# Puts the app in this folder into the desktop's menu, for this user. Run it again after a move.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
share=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$share/applications" "$share/icons/hicolor/scalable/apps"
cp "$here/olfgui.svg" "$share/icons/hicolor/scalable/apps/"
{
    grep -v '^Exec=' "$here/olfgui.desktop"
    printf 'Exec="%s/olfgui" %%F\n' "$here"
} > "$share/applications/olfgui.desktop"
