shared_module(
  id,
  'plugin.c',
  'words.c',
  name_prefix: '',
  dependencies: [words, plugin, gio],
  install: true,
  install_dir: plugin_dir,
)

fs.copyfile('manifest.json', install: true, install_dir: plugin_dir)
