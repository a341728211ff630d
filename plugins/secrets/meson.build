shared_module(
  id,
  'key.c',
  'plugin.c',
  name_prefix: '',
  dependencies: [plugin, gio, dependency('libsecret-1', include_type: 'system'), dependency('libsodium')],
  install: true,
  install_dir: plugin_dir,
)

fs.copyfile('manifest.json', install: true, install_dir: plugin_dir)
