# shellcheck shell=bash
# Completion for sunaba. The commands and their arguments come from its help.

# _sunaba_names COMMAND...: the first column of a listing.
_sunaba_names() {
  "${COMP_WORDS[0]}" "$@" --json 2>/dev/null | grep -oE "\"$key\":\"[A-Za-z0-9_.-]+\"" | cut -d'"' -f4
}

# _sunaba_terms [COMMAND...]: the commands or the options that a page of the help lists.
_sunaba_terms() {
  "${COMP_WORDS[0]}" help "$@" 2>/dev/null | sed -nE '/^Examples?:/q; s/^  ([a-z-]+) .*/\1/p'
}

_sunaba() {
  local word=${COMP_WORDS[COMP_CWORD]} typed=${COMP_WORDS[*]:1:COMP_CWORD-1} key choices name=("${COMP_WORDS[1]}")
  [[ ${COMP_WORDS[2]} == [a-z]* ]] && name+=("${COMP_WORDS[2]}")

  if [[ $word == -* ]]; then
    choices="--help $(_sunaba_terms "${name[@]}" | grep -e '^--')"
  else
    case $typed in
    '' | help) choices=$(_sunaba_terms | sort -u) ;;
    account | config | files | plugin | schedule | server | settings | 'help '*) choices=$(_sunaba_terms "${typed#help }" | grep -v '^-') ;;
    'config get' | 'config set' | 'config unset') key=key choices=$(_sunaba_names config list) ;;
    'schedule edit' | 'schedule pause' | 'schedule resume' | 'schedule rm') key=scheduleId choices=$(_sunaba_names schedule list) ;;
    approve | deny | history | rollback | run | show | uninstall | 'schedule add' | 'settings list' | 'settings set' | 'settings unset')
      key=name choices=$(_sunaba_names list)
      ;;
    'account renew' | 'account rm' | 'account set') key=name choices=$(_sunaba_names account list) ;;
    'server check' | 'server renew' | 'server rm' | 'server set') key=name choices=$(_sunaba_names server list) ;;
    answer | apply | cancel | task) key=taskId choices=$(_sunaba_names history) ;;
    undo) key=taskId choices="last $(_sunaba_names history)" ;;
    connect | 'server import') choices='claude-code claude-desktop codex cursor gemini vscode' ;;
    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _sunaba sunaba
