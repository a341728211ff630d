vips = dependency('vips', version: '>= 8.14', include_type: 'system')
picture_dependencies = [capability, gmodule, libm, pangocairo, vips]
foreach name : ['libjpeg', 'zlib']
  picture_dependencies += dependency(name, include_type: 'system')
endforeach

picture_library = static_library(
  'picture',
  'apng.c',
  'bmp.c',
  'decode.c',
  'effort.c',
  'ending.c',
  'formats.c',
  'frames.c',
  'heif.c',
  'input.c',
  'jpeg.c',
  'nclx.c',
  'picture.c',
  'pixels.c',
  'place.c',
  'png.c',
  'progress.c',
  'reduce.c',
  'target.c',
  'text.c',
  c_args: ['-ftree-vectorize', '-DSB_VIPS_LIBDIR="@0@"'.format(vips.get_variable('libdir'))],
  dependencies: picture_dependencies,
  pic: true,
)

picture = declare_dependency(dependencies: [colors, picture_dependencies], link_with: picture_library)

# For a plugin's codec.so. It is apart from the plugin's own module, so that a call without pictures does not load libvips.
codec = declare_dependency(
  sources: files('codec.c', 'tiff-page.c'),
  dependencies: picture_dependencies,
  link_with: picture_library,
)
