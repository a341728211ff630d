plugin = declare_dependency(
  sources: files('common/host.c'),
  include_directories: include_directories('.'),
  dependencies: base,
)

sandboxed_plugin = declare_dependency(
  sources: files('common/host.c'),
  include_directories: include_directories('.'),
  dependencies: wire,
)

capability = declare_dependency(sources: files('common/capability.c'), dependencies: sandboxed_plugin)

# A plugin's folder in the build tree is laid out as it is once installed.
foreach id : ['archive', 'browser', 'document', 'image', 'mcp', 'network', 'notify', 'scheduler', 'secrets']
  if get_option(id).allowed()
    plugin_dir = parts_dir / 'plugins' / id
    subdir(id)
  endif
endforeach
