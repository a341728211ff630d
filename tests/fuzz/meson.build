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

if not get_option('network').disabled()
  static_library(
    'fuzz-response',
    'fuzz-response.c',
    include_directories: '../../plugins',
    dependencies: [base, dependency('libsoup-3.0', include_type: 'system')],
  )
endif
