core_includes = include_directories('.', 'include')
install_headers('include/sunaba-plugin.h')

# All that a sandbox needs of base.
wire_sources = files(
  'base/channel.c',
  'base/error.c',
  'base/json-parse.c',
  'base/json-skip.c',
  'base/json-writer.c',
  'base/json.c',
  'base/reason.c',
  'base/seal.c',
  'base/stream.c',
)

base_dependencies = [glib, libm, dependency('libidn2')]
base = declare_dependency(
  include_directories: [config_include, core_includes],
  dependencies: base_dependencies,
  link_with: static_library(
    'base',
    wire_sources,
    files(
      'base/account-name.c',
      'base/error-result.c',
      'base/expand.c',
      'base/hosts.c',
      'base/mask.c',
      'base/path.c',
      'base/places.c',
      'base/quote.c',
      'base/respellings.c',
      'base/schema.c',
      'base/typos.c',
    ),
    include_directories: [config_include, core_includes],
    dependencies: base_dependencies,
    pic: true,
  ),
)

# For the frontends and the plugins that speak to the user. The daemon does not link it.
words = declare_dependency(
  link_with: static_library(
    'words',
    'base/words/approval.c',
    'base/words/difference.c',
    'base/words/errors.c',
    'base/words/failures.c',
    'base/words/permissions.c',
    'base/words/question.c',
    'base/words/reason-sentences.c',
    'base/words/rehearsal.c',
    'base/words/sentences.c',
    'base/words/schedule.c',
    'base/words/wishes.c',
    dependencies: base,
    pic: true,
  ),
)

cron = declare_dependency(link_with: static_library('cron', 'base/cron.c', dependencies: base, pic: true))

codecs = declare_dependency(
  sources: files('base/codec/brotli.c', 'base/codec/zlib.c', 'base/codec/zstd.c'),
  dependencies: [dependency('libbrotlidec'), dependency('libbrotlienc'), dependency('libzstd'), dependency('zlib')],
)

sqlite = dependency('sqlite3', version: '>= 3.38')
sqlite_store_sources = files('base/sqlite-store.c')
sqlite_store = declare_dependency(
  dependencies: sqlite,
  link_with: static_library('sqlite-store', sqlite_store_sources, dependencies: [base, sqlite], pic: true),
)

wire = declare_dependency(
  include_directories: [config_include, core_includes],
  dependencies: glib,
  link_with: static_library('wire', wire_sources, include_directories: core_includes, dependencies: glib, pic: true),
)

# For a script worker, whose sandbox allows too little for the sanitizers' runtime, and for what other programs load.
unsanitized = declare_dependency(compile_args: '-fno-sanitize=all', link_args: '-fno-sanitize=all')
unsanitized_wire = declare_dependency(
  include_directories: [config_include, core_includes],
  sources: wire_sources,
  dependencies: [glib, unsanitized],
)

host_sources = files(
  'base/module.c',
  'host/call.c',
  'host/files.c',
  'host/link.c',
  'host/main.c',
  'host/options.c',
  'host/pages.c',
)
if get_option('b_sanitize').contains('address')
  host_sources += files('sandbox/sanitizers.c')
endif

subdir('daemon')
subdir('worker')
