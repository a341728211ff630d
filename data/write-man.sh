#!/bin/sh
# Usage: write-man.sh TEMPLATE SUNABA. Prints the page, with the commands of "sunaba help --all".
set -eu

help=$("$2" help --all)
sed '/^@COMMANDS@$/,$d' "$1"
printf '%s\n' "$help" | sed "s/\\\\/\\\\e/g; s/-/\\\\-/g; s/'/\\\\(aq/g; s/\"/\\\\(dq/g; s/~/\\\\(ti/g" | awk '
  function text(line) { sub(/^ +/, "", line); print "\\&" line }
  /^Usage: / { print (NR > 1 ? ".RE\n" : "") ".PP\n.ft B"; part = "usage"; text(substr($0, 8)); next }
  part == "usage" && /^$/ { print ".ft R\n.RS"; part = "text"; next }
  part == "usage" { if (/^ +sunaba/) print ".br"; text($0); next }
  /^Options:$/ { part = "options"; next }
  /^Examples?:$/ { print ".PP\n" $0; part = "examples"; next }
  /^$/ { if (part == "text") is_new = 1; next }
  part == "text" { if (is_new && was_text) print ".PP"; is_new = 0; was_text = 1; text($0); next }
  { was_text = 0 }
  /^  \\-\\-json / { next }
  part == "options" && /^  [^ ]/ { split($0, cells, /  +/); print ".TP\n.B " cells[2]; text(cells[3]); next }
  part == "examples" { print ".br" }
  { text($0) }
  END { print ".RE" }'
sed '1,/^@COMMANDS@$/d' "$1"
