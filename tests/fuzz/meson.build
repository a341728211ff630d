# Compiled in every build, so that they cannot rot. scripts/fuzz links and runs them.
static_library(
  'fuzz-targets',
  'fuzz-channel.c',
  'fuzz-cron.c',
  'fuzz-hosts.c',
  'fuzz-json.c',
  'fuzz-path.c',
  include_directories: '../../plugins',
  dependencies: base,
)
