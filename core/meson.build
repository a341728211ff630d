core_includes = include_directories('.', 'include')
install_headers('include/sunaba-plugin.h')

# All that the worker needs of base.
wire_sources = files(
  'base/channel.c',
  'base/error.c',
  'base/json-parse.c',
  'base/json-writer.c',
  'base/json.c',
  'base/stream.c',
)

base_dependencies = [glib, libm, dependency('libidn2')]
base = declare_dependency(
  include_directories: [config_include, core_includes],
  dependencies: base_dependencies,
  link_with: static_library(
    'base',
    wire_sources,
    files('base/hosts.c', 'base/places.c', 'base/schema.c'),
    include_directories: [config_include, core_includes],
    dependencies: base_dependencies,
    pic: true,
  ),
)

subdir('daemon')
subdir('worker')
