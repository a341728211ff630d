shared_module(
  id,
  'plugin.c',
  'reference.c',
  gnome.compile_resources('guide-resources', 'resources.xml', c_name: 'guide'),
  name_prefix: '',
  dependencies: [plugin, gio],
  install: true,
  install_dir: plugin_dir,
)

fs.copyfile('manifest.json', install: true, install_dir: plugin_dir)
