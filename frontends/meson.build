frontend = declare_dependency(
  include_directories: include_directories('.'),
  dependencies: [cron, words, base],
  link_with: static_library(
    'frontend',
    'common/assistants.c',
    'common/client.c',
    'common/edit-jsonc.c',
    'common/edit-toml.c',
    'common/files.c',
    'common/display.c',
    'common/source.c',
    'common/timing.c',
    'common/trigger-words.c',
    dependencies: base,
  ),
)

mcp_stdio_sources = files('mcp-stdio/ledger.c', 'mcp-stdio/main.c')

cli_sources = files(
  'cli/accounts.c',
  'cli/answer.c',
  'cli/browser-login.c',
  'cli/approve.c',
  'cli/cli.c',
  'cli/commands.c',
  'cli/connect.c',
  'cli/cron-hint.c',
  'cli/dismiss.c',
  'cli/doctor.c',
  'cli/files.c',
  'cli/help.c',
  'cli/lookup.c',
  'cli/main.c',
  'cli/options.c',
  'cli/output.c',
  'cli/plugins.c',
  'cli/prompt.c',
  'cli/run.c',
  'cli/schedules.c',
  'cli/server-import.c',
  'cli/servers.c',
  'cli/settings.c',
  'cli/setup.c',
  'cli/standing.c',
  'cli/status.c',
  'cli/tasks.c',
  'cli/tools.c',
  'cli/undo-last.c',
)

# Only its headers are used, so the package needs no library of it.
toml = dependency('tomlplusplus', include_type: 'system').partial_dependency(includes: true)

# Apart from the rest of common/, so that sunaba-mcp links no C++.
server_drafts = declare_dependency(
  link_with: static_library(
    'server-drafts',
    'common/server-draft.c',
    'common/server-entry.c',
    'common/server-import.c',
    'common/toml.cpp',
    dependencies: [frontend, toml],
  ),
)

if get_option('desktop').allowed()
  subdir('desktop')
endif
