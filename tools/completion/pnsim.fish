# Fish completion for pnsim. The program lists its own commands and options.
# shellcheck shell=bash
complete -c pnsim -a '(pnsim --complete (commandline -opc)[2..] (commandline -ct) 2>/dev/null)'
