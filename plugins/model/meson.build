# Each file in providers/ registers itself. After adding one, reconfigure.
providers = run_command('find', 'providers', '-name', '*.c', check: true).stdout().split()

shared_module(
  id,
  'client.c',
  'embed.c',
  'events.c',
  'exchange.c',
  'failure.c',
  'file.c',
  'media.c',
  'plugin.c',
  'provider.c',
  'text.c',
  providers,
  name_prefix: '',
  dependencies: [capability, dependency('gdk-pixbuf-2.0', include_type: 'system'), libm],
  install: true,
  install_dir: plugin_dir,
)

fs.copyfile('guide.md', install: true, install_dir: plugin_dir)
fs.copyfile('manifest.json', install: true, install_dir: plugin_dir)
