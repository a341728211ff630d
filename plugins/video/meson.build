# These flags let the compiler vectorise comparisons of floats. The rest of the plugin needs
# infinity and NaN, which they rule out.
tone_map = static_library(
  'tone-map',
  'tone-map.c',
  c_args: ['-ffinite-math-only', '-fno-signed-zeros', '-fno-trapping-math'],
  dependencies: media_dependencies,
  pic: true,
)

shared_module(
  id,
  'copy.c',
  'edit.c',
  'effects.c',
  'encode.c',
  'film.c',
  'framer.c',
  'light.c',
  'overlay.c',
  'plugin.c',
  'save.c',
  'screen.c',
  'srt.c',
  'stills.c',
  name_prefix: '',
  link_with: tone_map,
  dependencies: [media, picture],
  install: true,
  install_dir: plugin_dir,
)

shared_module('libav-gate', name_prefix: '', dependencies: libav_gate, install: true, install_dir: plugin_dir)

fs.copyfile('guide.md', install: true, install_dir: plugin_dir)
fs.copyfile('manifest.json', install: true, install_dir: plugin_dir)
