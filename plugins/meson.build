plugin = declare_dependency(
  sources: files('common/host.c'),
  include_directories: include_directories('.'),
  dependencies: base,
)

capability = declare_dependency(
  sources: files('common/capability.c', 'common/host.c'),
  include_directories: include_directories('.'),
  dependencies: wire,
)

# A plugin's folder in the build tree is laid out as it is once installed.
foreach id : ['archive', 'image', 'mcp', 'network', 'notify', 'scheduler', 'secrets']
  if get_option(id).allowed()
    plugin_dir = parts_dir / 'plugins' / id
    subdir(id)
  endif
endforeach
