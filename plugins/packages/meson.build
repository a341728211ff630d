shared_module(
  id,
  'cache.c',
  'plugin.c',
  'preparation.c',
  'script.c',
  name_prefix: '',
  dependencies: [plugin, gio],
  install: true,
  install_dir: plugin_dir,
)

custom_target(
  output: ['packages.js', 'packages-licenses.txt'],
  depend_files: '../../data/bundle-notes.js',
  input: 'bundle.js',
  depfile: 'packages.d',
  command: [find_program('node'), '@INPUT@', '@OUTPUT@', '@DEPFILE@'],
  install: true,
  install_dir: [plugin_dir, get_option('datadir') / 'sunaba'],
)

registry = get_option('registry')
if registry == ''
  registry = run_command('npm', 'config', 'get', 'registry', check: true).stdout().strip()
endif

configure_file(
  input: 'manifest.json',
  output: 'manifest.json',
  configuration: {'REGISTRY': registry},
  install_dir: plugin_dir,
)
fs.copyfile('guide.md', install: true, install_dir: plugin_dir)
