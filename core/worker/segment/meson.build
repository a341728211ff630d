# Compiled apart: SpiderMonkey's include folder has the headers of its own ICU,
# which would hide the system's.
icu = dependency('icu-uc', include_type: 'system')
segment = static_library(
  'segment',
  'natives.c',
  include_directories: core_includes,
  c_args: '-fno-sanitize=all',
  dependencies: [glib, icu],
)
worker_dependencies += declare_dependency(link_with: segment)
