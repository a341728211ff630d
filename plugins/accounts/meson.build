shared_module(
  id,
  'browser.c',
  'callback.c',
  'definition.c',
  'discovery.c',
  'fetch.c',
  'login.c',
  'plugin.c',
  'registration.c',
  'resource.c',
  'signing.c',
  'token.c',
  browser_session,
  http_listener,
  http_request,
  name_prefix: '',
  dependencies: [plugin, gio, dependency('libpsl'), dependency('libsodium'), dependency('libsoup-3.0', include_type: 'system')],
  install: true,
  install_dir: plugin_dir,
)

foreach file : ['guide.md', 'manifest.json']
  fs.copyfile(file, install: true, install_dir: plugin_dir)
endforeach
