shared_module(
  id,
  'authorities.c',
  'chromium.c',
  'devtools.c',
  'jar.c',
  'last-reading.c',
  'plugin.c',
  'raw-cookies.c',
  'relay.c',
  'socks.c',
  'storage.c',
  'transfers.c',
  'window.c',
  browser_session,
  name_prefix: '',
  dependencies: [capability, base, gio, dependency('nss', include_type: 'system')],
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

foreach file : ['guide.md', 'manifest.json', 'js/page/read-storage.js']
  fs.copyfile(file, install: true, install_dir: plugin_dir)
endforeach
