vips = dependency('vips', version: '>= 8.14', include_type: 'system')

shared_module(
  id,
  'adjust.c',
  'bmp.c',
  'decode.c',
  'effort.c',
  'encode.c',
  'formats.c',
  'geometry.c',
  'gif.c',
  'inspect.c',
  'join.c',
  'metadata.c',
  'options.c',
  'overlay.c',
  'picture.c',
  'pixels.c',
  'plugin.c',
  'progress.c',
  'text.c',
  'trim.c',
  name_prefix: '',
  c_args: '-DSB_VIPS_LIBDIR="@0@"'.format(vips.get_variable('libdir')),
  dependencies: [
    capability,
    dependency('gdk-pixbuf-2.0', include_type: 'system'),
    dependency('pangocairo', include_type: 'system'),
    gmodule,
    libm,
    vips,
  ],
  install: true,
  install_dir: plugin_dir,
)

shared_module(
  'heic',
  'heic.c',
  name_prefix: '',
  dependencies: [dependency('libheif', include_type: 'system'), unsanitized, vips],
  install: true,
  install_dir: plugin_dir,
)

fs.copyfile('guide.md', install: true, install_dir: plugin_dir)
fs.copyfile('manifest.json', install: true, install_dir: plugin_dir)
