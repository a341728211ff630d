shared_module(
  id,
  'plugin.c',
  name_prefix: '',
  dependencies: [words, plugin],
  install: true,
  install_dir: plugin_dir,
)

fs.copyfile('manifest.json', install: true, install_dir: plugin_dir)
