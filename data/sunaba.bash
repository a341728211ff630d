# shellcheck shell=bash
# Completion for sunaba. The commands and their arguments come from its help.

# _sunaba_names COMMAND...: the first column of a listing.
_sunaba_names() {
  "${COMP_WORDS[0]}" "$@" --json 2>/dev/null | grep -oE "\"$key\":\"[A-Za-z0-9_.-]+\"" | cut -d'"' -f4
}

_sunaba() {
  local word=${COMP_WORDS[COMP_CWORD]} typed=${COMP_WORDS[*]:1:COMP_CWORD-1} key usages choices
  usages=$("$1" --help | sed -nE 's/ +[A-Z][a-z].*//; s/^  ([a-z])/\1/p')

  if [[ $word == -* ]]; then
    usages=$(grep -E "^${COMP_WORDS[1]}( ${COMP_WORDS[2]//[^a-z]/}\b| [^a-z]|$)" <<<"$usages")
    choices="--help --json $(grep -oE -- '--[a-z-]+' <<<"$usages")"
  else
    case $typed in
    '') choices=$(cut -d' ' -f1 <<<"$usages") ;;
    account | config | files | plugin | schedule | server | settings) choices=$(grep "^$typed " <<<"$usages" | cut -d' ' -f2) ;;
    approve | deny | history | rollback | run | show | uninstall | 'schedule add' | 'settings list' | 'settings set' | 'settings unset')
      key=name choices=$(_sunaba_names list)
      ;;
    'account renew' | 'account rm' | 'account set') key=name choices=$(_sunaba_names account list) ;;
    'server check' | 'server renew' | 'server rm' | 'server set') key=name choices=$(_sunaba_names server list) ;;
    answer | apply | cancel | task | undo) key=taskId choices=$(_sunaba_names history) ;;
    connect | 'server import') choices='claude-code claude-desktop codex cursor gemini vscode' ;;
    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _sunaba sunaba
