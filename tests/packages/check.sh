#!/bin/sh
# Installs the packages, uses them with the checkout gone, upgrades them under a daemon, and removes them.
#
# After scripts/package, as root: scripts/in-fresh-debian bookworm FOLDER tests/packages/check.sh
set -eu

# expect PATTERN COMMAND...
expect() {
  pattern=$1
  shift
  output=$("$@" 2>&1) || :
  if ! printf '%s\n' "$output" | grep -Eq -- "$pattern"; then
    printf 'Expected %s from: %s\n%s\n' "$pattern" "$*" "$output" >&2
    exit 1
  fi
}

apt_get() {
  sudo env DEBIAN_FRONTEND=noninteractive apt-get -qq --no-install-recommends "$@" >/dev/null
}

# ask TOOL ARGUMENTS: as an assistant does, from a server of its own.
ask() {
  rm -f replies
  mkfifo replies
  # shellcheck disable=SC2094 # the input stays open until the reply has come
  {
    echo '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"0"}}}'
    echo '{"jsonrpc":"2.0","method":"notifications/initialized"}'
    printf '{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"%s","arguments":%s}}\n' "$1" "$2"
    grep -m 1 '"id":2' <replies >&3
  } 3>&2 | sunaba-mcp >replies
}

cp tests/packages/*.mjs "$HOME"
cd
rm -rf sunaba .config/sunaba .local/share/sunaba

# The core works alone, and says what a missing plugin needs.
apt_get update
apt_get install /srv/packages/sunaba-core_*.deb busybox jq
expect Hello sunaba run /usr/share/doc/sunaba-core/examples/hello.mjs
expect 'Install the package' sunaba run plugins.mjs

apt_get install /srv/packages/*.deb
expect 'not found' sh -c node
expect 'sunaba-plugin.h' dpkg -L sunaba-dev
expect background sunaba-desktop --help

# The main job: an assistant installs a tool that fetches a page's title, and calls it.
mkdir -p site/v1
echo '<title>Sand</title>' >site/index.html
busybox httpd -f -p 127.0.0.1:8471 -h site &
sunaba config set network.allow-private 127.0.0.1
source=$(sed 's/"example.com"/"127.0.0.1:8471"/' /usr/share/doc/sunaba-core/examples/page-title.mjs | jq -Rs .)
expect '"version":1' ask install_tool "{\"content\":$source}"
expect '"title":"Sand"' ask call_tool '{"name":"page_title","arguments":{"url":"http://127.0.0.1:8471/"}}'

sunaba config set secrets.key-file "$HOME/key"
sunaba install plugins.mjs
echo 'a long secret' | sunaba settings set plugins key
every='"text":"Sand","title":"Sand","width":8,"sound":1,"video":1,"entries":1,"model":true,"key":13'
expect "$every" sunaba run plugins

# An upgrade while a run is under way.
sunaba install wait.mjs
sunaba schedule add page_title @yearly --args '{"url":"http://127.0.0.1:8471/"}'
task=$(ask call_tool '{"name":"wait","waitMs":0}' 2>&1 | jq -r .result.structuredContent.taskId)
old=$(pidof sunabad)
apt_get install --reinstall /srv/packages/*.deb
expect running sunaba task "$task"
expect "$every" sunaba run plugins
touch "$(sunaba files path)/Temp/go"
expect 'went on' ask get_call_tool_result "{\"taskId\":\"$task\"}"
expect '@yearly' sunaba schedule list
[ "$(pidof sunabad)" != "$old" ]
expect "$every" sunaba run plugins
expect 'went on' sunaba task "$task"

# The user's data outlives the packages.
sunaba stop
apt_get purge 'sunaba*'
expect 'not found' sh -c sunaba
apt_get install /srv/packages/*.deb
expect '@yearly' sunaba schedule list
expect "$every" sunaba run plugins
sunaba stop
apt_get purge 'sunaba*'
echo 'The packages work.'
