plugin = declare_dependency(
  sources: files('common/host.c'),
  include_directories: include_directories('.'),
  dependencies: base,
)

# A plugin's folder in the build tree is laid out as it is once installed.
foreach id : ['mcp', 'network', 'notify', 'secrets']
  if get_option(id).allowed()
    plugin_dir = parts_dir / 'plugins' / id
    subdir(id)
  endif
endforeach
