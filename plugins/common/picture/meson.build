vips = dependency('vips', version: '>= 8.14', include_type: 'system')
picture_dependencies = [capability, dependency('gdk-pixbuf-2.0', include_type: 'system'), gmodule, libm, pangocairo, vips]

picture = declare_dependency(
  dependencies: [colors, picture_dependencies],
  link_with: static_library(
    'picture',
    'bmp.c',
    'decode.c',
    'effort.c',
    'formats.c',
    'gif.c',
    'picture.c',
    'pixels.c',
    'place.c',
    'progress.c',
    'target.c',
    'text.c',
    c_args: '-DSB_VIPS_LIBDIR="@0@"'.format(vips.get_variable('libdir')),
    dependencies: picture_dependencies,
    pic: true,
  ),
)
