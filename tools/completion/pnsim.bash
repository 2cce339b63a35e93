# Bash completion for pnsim. It asks the program's own help, so it knows every command and option.
_pnsim() {
    local word=${COMP_WORDS[COMP_CWORD]} command=() choices=
    ((COMP_CWORD > 1)) && [[ ${COMP_WORDS[1]} != *[./-]* ]] && command=("${COMP_WORDS[1]}")
    ((COMP_CWORD > 2)) && [[ ${command[0]-} == fsm ]] && command+=("${COMP_WORDS[2]}")
    if [[ $word == -* ]]; then
        choices=$("$1" "${command[@]}" --help 2>/dev/null | grep -E '^  -' | cut -c3-30 | grep -oE -- '(^|,)--?[a-z][a-z-]*' | tr -d ,)
    elif ((COMP_CWORD == 1)) || [[ $COMP_CWORD == 2 && ${command[0]-} == fsm ]]; then
        choices=$("$1" "${command[@]}" --help | sed -nE "s/^  pnsim ${command[0]:+fsm }([a-z][a-z-]*) .*/\1/p")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
    [[ $word == -* ]] || mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$word")
}
complete -o filenames -F _pnsim pnsim
