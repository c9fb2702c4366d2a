# For scripts to source. `step COMMAND...` names a command, says when it starts, and runs it.
step() { printf '\n== %s (at %s s)\n' "$*" $SECONDS && "$@"; }
