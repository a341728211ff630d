#!/bin/sh
# Usage: write-man.sh TEMPLATE SUNABA. Prints the page, with the commands of "sunaba --help".
set -eu

sed '/^@COMMANDS@$/,$d' "$1"
"$2" --help | sed -nE '
  s/-/\\-/g
  s/^ {3,}//p
  s/^  (([^ ]+ )*[^ ]+) +([A-Z][a-z].*)/.TP\n.B \1\n\3/p
  s/^  (.*)/.TP\n.B \1/p'
sed '1,/^@COMMANDS@$/d' "$1"
