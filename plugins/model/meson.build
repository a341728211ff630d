# Each file in providers/ registers itself. After adding one, reconfigure.
providers = run_command('find', 'providers', '-name', '*.c', check: true).stdout().split()

shared_module(
  id,
  'client.c',
  'embed.c',
  'exchange.c',
  'failure.c',
  'file.c',
  'media.c',
  'plugin.c',
  'provider.c',
  'text.c',
  codec_loader,
  providers,
  server_events,
  name_prefix: '',
  dependencies: [capability, libm],
  install: true,
  install_dir: plugin_dir,
)

# Without it, an image keeps the format that the model chose.
if wants_pictures
  shared_module('codec', name_prefix: '', dependencies: codec, install: true, install_dir: plugin_dir)
endif

fs.copyfile('guide.md', install: true, install_dir: plugin_dir)
fs.copyfile('manifest.json', install: true, install_dir: plugin_dir)
