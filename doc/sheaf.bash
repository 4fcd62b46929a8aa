# shellcheck shell=bash
# Completion for sheaf. It asks the command itself, so it knows of any installed plugin.

_sheaf_plugins() { "$1" plugins 2>/dev/null | sed -n "s|^$2/\([^ ]*\).*|\1|p"; }

_sheaf() {
    local sheaf=$1 word=$2 previous=$3 command=${COMP_WORDS[1]} choices=
    if ((COMP_CWORD == 1)); then
        choices="$("$sheaf" --help 2>/dev/null | sed -n 's/^  \([a-z]*\)  .*/\1/p') --help --version"
    elif [[ $previous == --@(from|to) ]]; then
        [[ $command == trace ]] || command=format
        choices=$(_sheaf_plugins "$sheaf" "$command")
    elif [[ $previous == --@(clusterer|packer|executor|locality|serializer|codec) ]]; then
        choices=$(_sheaf_plugins "$sheaf" "${previous#--}")
    elif [[ $word == -* ]]; then
        choices=$("$sheaf" "$command" --help 2>/dev/null | sed -n 's/^  .\{4\}\(--[a-z-]*\).*/\1/p')
    elif [[ $command == plugins ]] && ((COMP_CWORD == 2)); then
        choices="new check $("$sheaf" plugins 2>/dev/null | sed -n 's|^\([a-z]*\)/[^ ]*|\1 &|p' |
            cut -d' ' -f1,2)"
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word" | sort -u)
}

complete -o default -F _sheaf sheaf
