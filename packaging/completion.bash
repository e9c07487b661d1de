# Bash completion for binfold. Commands, options and presets come from the program itself, so they
# always match the version that is installed.

# Prints what may follow OPTION, given what the help calls its value.
_binfold_values() {
    local program=$1 option=$2 value=$3
    case $option in
    --preset) "$program" presets | cut -d ' ' -f 1 ;;
    --layout)
        echo parallel split true-stereo hesuvi binaural drivers b-format list rows circle packed:
        ;;
    --speakers) echo mono stereo 2.1 3.0 quad 5.0 5.1 7.1 5.1.2 5.1.4 7.1.2 7.1.4 ambix ;;
    --ir-format) echo f32le f64le s16le s24le s24le4 s32le curve ;;
    --invert) echo yaw pitch roll yaw,pitch yaw,pitch,roll ;;
    --wet | --dry) echo off ;;
    # Of choices such as FRAMES|peak, those in capitals stand for numbers.
    *) [[ $value == *'|'* ]] && tr '|' '\n' <<<"$value" | grep -v '^[[:upper:]]' ;;
    esac
}

# Prints what may come next in a command of `binfold ctl`, or FILE.
_binfold_ctl_words() {
    local program=$1 given=() form i
    for ((i = 2; i < COMP_CWORD; ++i)); do
        case ${COMP_WORDS[i]} in
        --name) [[ ${COMP_WORDS[++i]} != = ]] || ((++i)) ;;
        --json) ;;
        *) given+=("${COMP_WORDS[i]}") ;;
        esac
    done
    if ((${#given[@]} == 0)); then
        "$program" ctl help | cut -d ' ' -f 1
        return
    fi
    read -ra form < <("$program" ctl help | sed 's/  .*//' | awk -v name="${given[0]}" '$1 == name')
    local next=${form[${#given[@]}]-}
    if [[ $next == FILE* || ${given[-1]} == @(--ir|--then|--second) ]]; then
        echo FILE
    elif [[ $next == OUT ]]; then
        echo all
    else
        _binfold_values "$program" '' "$next"
    fi
}

_binfold() {
    local program=${COMP_WORDS[0]/#\~/$HOME} word=${COMP_WORDS[COMP_CWORD]}
    local option=${COMP_WORDS[COMP_CWORD - 1]} words='' files=''
    # Bash splits --name=value into three words.
    if [[ $word == = ]]; then
        word=''
    elif [[ $option == = ]]; then
        option=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    local help value=''
    if ((COMP_CWORD == 1)); then
        words=$("$program" --help 2>/dev/null | sed -n 's/^  \([^ ][^ ]*\)  .*/\1/p')
    elif help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null); then
        if [[ $option =~ ^--[[:lower:]-]+$ ]]; then
            value=$(sed -n "s/^  $option \([^ ][^ ]*\).*/\1/p" <<<"$help")
        fi
        if [[ $value == FILE* ]]; then
            files=default
        elif [[ $value == DIR ]]; then
            files=dirnames
        elif [[ $value ]]; then
            words=$(_binfold_values "$program" "$option" "$value")
        elif [[ $word != -* && ${COMP_WORDS[1]} == @(render|verify) ]]; then
            files=default
        elif [[ $word != -* && ${COMP_WORDS[1]} == ctl ]]; then
            words=$(_binfold_ctl_words "$program")
            [[ $words != FILE* ]] || files=default
        elif [[ $word != -* && ${COMP_WORDS[1]} == presets ]]; then
            words=$(_binfold_values "$program" --preset NAME)
        else
            words="--help $(sed -n 's/^  \(--[^ ]*\).*/\1/p' <<<"$help")"
        fi
    fi

    COMPREPLY=()
    if [[ $files ]]; then
        # Readline's own completion of names knows about quotes, tildes and variables.
        compopt -o "$files"
    else
        mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
        [[ ${COMPREPLY[*]} != packed: ]] || compopt -o nospace
    fi
}

# After `on`, the options are those of `binfold jack`.
_binfold_desktop() {
    if ((COMP_CWORD == 1)); then
        mapfile -t COMPREPLY < <(compgen -W 'on off --help' -- "${COMP_WORDS[1]}")
    elif [[ ${COMP_WORDS[1]} == on ]]; then
        COMP_WORDS=("${COMP_WORDS[0]%-desktop}" jack "${COMP_WORDS[@]:2}")
        _binfold
    fi
}

complete -F _binfold binfold
complete -F _binfold_desktop binfold-desktop
