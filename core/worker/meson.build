mozjs = dependency('mozjs-140', 'mozjs-128', 'mozjs-115', 'mozjs-102', include_type: 'system')
worker_dependencies = [unsanitized_wire, codecs, mozjs, dependency('threads')]

# SpiderMonkey is built without RTTI, and its rooted pointers look dangling to GCC.
mozjs_args = meson.get_compiler('cpp').get_supported_arguments(
  '-fno-exceptions',
  '-fno-rtti',
  '-Wno-dangling-pointer',
)

worker_sources = files(
  'bytes.c',
  'compression/natives.c',
  'engine-modules.cpp',
  'engine-objects.cpp',
  'engine-packages.cpp',
  'engine-values.cpp',
  'engine.cpp',
  'image.c',
  'lockdown.c',
  'loop.c',
  'main.c',
  'natives.c',
  'parent.c',
)

subdir('crypto')
subdir('segment')
subdir('sqlite')

if not fs.is_dir(meson.project_source_root() / 'node_modules' / 'esbuild')
  error('The JavaScript libraries are missing. Run: npm ci --omit=dev --ignore-scripts')
endif

worker_bundle_dir = meson.current_build_dir() / 'bundle'
# The list of licences is written last, and so stands for the whole folder.
worker_bundle = custom_target(
  output: 'worker-licenses.txt',
  depend_files: '../../data/bundle-notes.js',
  install: true,
  install_dir: get_option('datadir') / 'sunaba',
  input: 'bundle.js',
  depfile: 'bundle.d',
  command: [find_program('node'), '@INPUT@', worker_bundle_dir, '@DEPFILE@', '@OUTPUT@'],
)
