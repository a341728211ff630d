shared_module(
  id,
  'authorities.c',
  'chromium.c',
  'jar.c',
  'plugin.c',
  'raw-cookies.c',
  'relay.c',
  'socks.c',
  'transfers.c',
  name_prefix: '',
  dependencies: [capability, gio, dependency('nss', include_type: 'system')],
  install: true,
  install_dir: plugin_dir,
)

custom_target(
  output: ['browser.js', 'browser-licenses.txt'],
  depend_files: ['../../data/bundle-notes.js', 'bundle-pages.js'],
  input: 'bundle.js',
  depfile: 'browser.d',
  command: [find_program('node'), '@INPUT@', '@OUTPUT@', '@DEPFILE@'],
  install: true,
  install_dir: [plugin_dir, get_option('datadir') / 'sunaba'],
)

foreach file : ['guide.md', 'manifest.json']
  fs.copyfile(file, install: true, install_dir: plugin_dir)
endforeach
