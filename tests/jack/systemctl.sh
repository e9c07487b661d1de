#!/usr/bin/env bash
# Stands in for `systemctl --user`, for one unit. It never restarts a program that exits.
set -euo pipefail
state=$XDG_RUNTIME_DIR/unit

stop() {
    if [[ -f $state.pid ]]; then
        kill "$(<"$state.pid")"
        flock "$state.log" rm "$state.pid"
    fi
}

case " $* " in
*' show-environment '*) ;;
*' enable '*) cp "${!#}" "$state" ;;
*' disable --now '*) stop && rm "$state" ;;
*' restart '*)
    stop
    exec >>"$state.log" 2>&1
    flock 1
    "$(sed -n "s|^ExecStart=%E|$XDG_CONFIG_HOME|p" "$state")" </dev/null &
    echo $! >"$state.pid"
    ;;
*) exit 1 ;;
esac
