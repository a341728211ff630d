shared_module(
  id,
  'copy.c',
  'edit.c',
  'effects.c',
  'encode.c',
  'film.c',
  'framer.c',
  'overlay.c',
  'plugin.c',
  'save.c',
  'screen.c',
  'srt.c',
  'stills.c',
  name_prefix: '',
  dependencies: [media, picture],
  install: true,
  install_dir: plugin_dir,
)

fs.copyfile('guide.md', install: true, install_dir: plugin_dir)
fs.copyfile('manifest.json', install: true, install_dir: plugin_dir)
