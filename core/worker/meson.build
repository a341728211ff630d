mozjs = dependency('mozjs-102', include_type: 'system')

# SpiderMonkey is built without RTTI, and its rooted pointers look dangling to GCC.
mozjs_args = meson.get_compiler('cpp').get_supported_arguments(
  '-fno-exceptions',
  '-fno-rtti',
  '-Wno-dangling-pointer',
)

worker_sources = wire_sources + files(
  'engine-modules.cpp',
  'engine-values.cpp',
  'engine.cpp',
  'image.c',
  'lockdown.c',
  'loop.c',
  'main.c',
  'natives.c',
)

if not fs.is_dir(meson.project_source_root() / 'node_modules' / 'esbuild')
  error('The JavaScript libraries are missing. Run: npm ci --omit=dev --ignore-scripts')
endif

worker_bundle_dir = meson.current_build_dir() / 'bundle'
worker_bundle = custom_target(
  output: 'bundle.stamp',
  input: 'bundle.js',
  depfile: 'bundle.d',
  command: [find_program('node'), '@INPUT@', worker_bundle_dir, '@DEPFILE@', '@OUTPUT@'],
)
