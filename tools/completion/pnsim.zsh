#compdef pnsim
# Zsh completion for pnsim. The program lists its own commands and options.
# shellcheck shell=bash disable=SC2034,SC2154
_pnsim() {
    local -a choices
    IFS=$'\n' read -r -d '' -A choices < <("${words[1]}" --complete "${words[@]:1:$((CURRENT - 1))}" 2>/dev/null | tr '\t' :)
    _describe pnsim choices
    [[ $PREFIX == -* ]] || _files
}
_pnsim "$@"
