shared_module(
  id,
  'batch.c',
  'elicitation.c',
  'plugin.c',
  'preview.c',
  'protocol.c',
  'reply.c',
  'request.c',
  'revision.c',
  'stdio-transport.c',
  'tasks.c',
  'tools.c',
  name_prefix: '',
  dependencies: plugin,
  install: true,
  install_dir: plugin_dir,
)

fs.copyfile('manifest.json', install: true, install_dir: plugin_dir)
