shared_module(
  id,
  'adjust.c',
  'encode.c',
  'geometry.c',
  'inspect.c',
  'join.c',
  'metadata.c',
  'overlay.c',
  'plugin.c',
  'png-save.c',
  'preview.c',
  'remarks.c',
  'trim.c',
  name_prefix: '',
  dependencies: picture,
  install: true,
  install_dir: plugin_dir,
)

shared_module(
  'heic',
  'heic.c',
  name_prefix: '',
  include_directories: common_includes,
  dependencies: [dependency('libheif', include_type: 'system'), vips],
  install: true,
  install_dir: plugin_dir,
)

fs.copyfile('guide.md', install: true, install_dir: plugin_dir)
fs.copyfile('manifest.json', install: true, install_dir: plugin_dir)
