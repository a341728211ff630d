shared_module(
  id,
  'address.c',
  'answer.c',
  'client.c',
  'connection.c',
  'location.c',
  'lookup.c',
  'message.c',
  'pinned-address.c',
  'plugin.c',
  'policy.c',
  'proxy.c',
  'redirect.c',
  'request.c',
  'response.c',
  'route.c',
  'target.c',
  'tls.c',
  'tunnel.c',
  'upload.c',
  name_prefix: '',
  dependencies: [plugin, gio, dependency('libsoup-3.0', include_type: 'system')],
  install: true,
  install_dir: plugin_dir,
)

foreach file : ['guide.md', 'manifest.json']
  fs.copyfile(file, install: true, install_dir: plugin_dir)
endforeach
