shared_module(
  id,
  'bearer.c',
  'call.c',
  'connection.c',
  'definition.c',
  'elicitations.c',
  'exchange.c',
  'field.c',
  'form.c',
  'handshake.c',
  'headers.c',
  'http-failure.c',
  'http-transport.c',
  'listing.c',
  'plugin.c',
  'process.c',
  'rpc.c',
  'server.c',
  'setup.c',
  'stdio-transport.c',
  'survey.c',
  http_request,
  mcp_protocol,
  server_events,
  name_prefix: '',
  dependencies: [plugin, gio],
  install: true,
  install_dir: plugin_dir,
)

# It runs in the server's environment, which lacks the sanitizers' options.
executable('sunaba-keeper', 'keeper.c', dependencies: unsanitized, install: true, install_dir: plugin_dir)

fs.copyfile('manifest.json', install: true, install_dir: plugin_dir)
