#!/usr/bin/env bash
# Puts all desktop sound through a filter under PipeWire, or undoes that.
#
#   programs -> a sink, with the desktop's volume -> binfold jack -> the sound card
#
# PipeWire itself holds the sink. So whenever binfold is not running there is silence, and programs
# are never moved to the card unfiltered.
set -euo pipefail

here=$(dirname "$(readlink -f "$0")")
binfold=$here/binfold
unit='binfold-desktop.service'
config=${XDG_CONFIG_HOME:-$HOME/.config}
launcher=$config/binfold/desktop
memory=$config/binfold/desktop-before
drop_in=$config/pipewire/pipewire.conf.d/binfold-desktop.conf

sink='binfold-desktop'
sink_title='Filtered by binfold'
rates='[ 44100 48000 88200 96000 176400 192000 ]'
# These let the graph sleep, and change its rate and period, as if binfold were not there.
client='{ node.passive=true node.always-process=false node.lock-quantum=false'
client+=' jack.merge-monitor=true jack.short-name=false jack.filter-name=false }'

usage() {
    cat <<'END'
Usage: binfold-desktop on FILTER [options]
       binfold-desktop off

`on` puts all desktop sound through a filter under PipeWire, now and at every login, and plays it on
the output that is in use. It takes the options of `binfold jack`. `off` undoes it.
END
}

fail() {
    printf 'binfold-desktop: %s\n' "$*" >&2
    exit 1
}

# The value of a key in one of PipeWire's tables of metadata.
metadata() {
    pw-metadata -n "$1" 0 "$2" | sed -n "s/^update: .* value:'\(.*\)' type:.*/\1/p"
}

# A property of the desktop's output.
output() {
    wpctl inspect @DEFAULT_AUDIO_SINK@ 2>/dev/null | sed -n "s/^[ *]*$1 = \"\(.*\)\"\$/\1/p"
}

has_systemd() {
    systemctl --user show-environment >/dev/null 2>&1
}

sink_properties() {
    local positions
    case $1 in
    1) positions='MONO' ;;
    2) positions='FL FR' ;;
    4) positions='FL FR RL RR' ;;
    6) positions='FL FR FC LFE RL RR' ;;
    8) positions='FL FR FC LFE RL RR SL SR' ;;
    *) fail "the filter has $1 inputs, and a desktop plays 1, 2, 4, 6 or 8 channels" ;;
    esac
    echo "factory.name=support.null-audio-sink node.name=$sink node.description=\"$sink_title\"" \
        "media.class=Audio/Sink audio.position=[ $positions ] monitor.channel-volumes=true"
}

# Sets `card`, `chosen_before` and `rates_before`: how things were before the first `on`.
recall() {
    if [[ -f $memory ]]; then
        { IFS= read -r card && IFS= read -r chosen_before && IFS= read -r rates_before; } <"$memory"
        return
    fi
    card=''
    chosen_before=$(metadata default default.configured.audio.sink)
    rates_before=$(metadata settings clock.allowed-rates)
}

on() {
    local tool
    for tool in pw-jack pw-cli pw-metadata wpctl; do
        command -v "$tool" >/dev/null ||
            fail "$tool is missing; on Debian, install pipewire-jack and wireplumber"
    done
    pw-cli info 0 >/dev/null 2>&1 || fail "PipeWire is not running"
    recall
    if [[ $(output node.name) != "$sink" ]]; then
        chosen_before=$(metadata default default.configured.audio.sink)
        card=$(output node.description)
        [[ $card ]] || card=$(output node.nick)
        [[ $card ]] || card=$(output node.name)
    fi
    [[ $card ]] || fail "the desktop has no output; choose one in its sound settings"

    # A trial, so that a wrong filter or option changes nothing.
    local status inputs properties
    status=$(printf 'status\nquit\n' |
        pw-jack "$binfold" jack --card "$card" --connect-in - "$@" --name binfold-trial --json --quiet)
    inputs=$(sed -n 's/.*, *"inputs": *\([0-9]*\),.*/\1/p' <<<"$status")
    properties=$(sink_properties "$inputs")

    mkdir -p "${launcher%/*}" "${drop_in%/*}"
    printf '%s\n' "$card" "$chosen_before" "$rates_before" >"$memory"
    {
        echo '#!/usr/bin/env bash'
        echo '# Written by binfold-desktop.'
        printf 'cd %q || cd /\n' "$PWD" # only relative names need the folder
        printf 'export PIPEWIRE_PROPS=%q\nexec' "$client"
        printf ' %q' pw-jack "$binfold" jack --reconnect --card "$card" --connect-in "$sink_title" \
            --ir-gain auto "$@"
        echo
    } >"$launcher.new"
    chmod +x "$launcher.new"
    mv "$launcher.new" "$launcher"

    # The drop-in is for PipeWire's next start, and the commands do the same for now.
    if ! grep -qsF "$properties" "$drop_in" || [[ $(pw-cli ls Node) != *"\"$sink\""* ]]; then
        pw-cli destroy "$sink" >/dev/null 2>&1 || true
        pw-cli create-node adapter "{ $properties object.linger=true }" >/dev/null
    fi
    cat >"$drop_in" <<END
# Written by binfold-desktop.
context.properties = { default.clock.allowed-rates = $rates }
context.objects = [ { factory = adapter args = { $properties } } ]
END
    pw-metadata -n settings 0 clock.allowed-rates "$rates" >/dev/null
    pw-metadata 0 default.configured.audio.sink "{\"name\":\"$sink\"}" Spa:String:JSON >/dev/null

    if has_systemd; then
        systemctl --user --quiet enable --force "$(readlink -f "$here/../share/binfold/$unit")"
        systemctl --user restart "$unit"
        echo "Desktop sound now goes through binfold. \`binfold-desktop off\` undoes it."
    else
        echo "There is no systemd, so the desktop is silent until you run $launcher"
        echo "Have your session run it at each login."
    fi
}

off() {
    if [[ ! -f $memory ]]; then
        echo "Desktop sound does not go through binfold."
        return
    fi
    recall
    if pw-cli info 0 >/dev/null 2>&1; then
        # An output that has been chosen since stays chosen.
        if [[ $(metadata default default.configured.audio.sink) == *"\"$sink\""* ]]; then
            if [[ $chosen_before ]]; then
                pw-metadata 0 default.configured.audio.sink "$chosen_before" Spa:String:JSON
            else
                pw-metadata -d 0 default.configured.audio.sink
            fi
        fi
        pw-metadata -n settings 0 clock.allowed-rates "$rates_before"
        pw-cli destroy "$sink" 2>&1 || true
    fi >/dev/null
    # Only now, so that programs stay on the card's clock until they move. PipeWire 0.3.65 can stall
    # one for good if it goes to the sink's own clock and is moved right after.
    if has_systemd; then
        systemctl --user --quiet disable --now "$unit" || true
    else
        "$binfold" ctl quit 2>/dev/null || true
    fi
    rm -f "$drop_in" "$launcher" "$memory"
    echo "Desktop sound no longer goes through binfold."
}

case ${1-}:$# in
on:1) usage >&2 && exit 2 ;;
on:*) on "${@:2}" ;;
off:1) off ;;
--help:* | -h:*) usage ;;
*) usage >&2 && exit 2 ;;
esac
