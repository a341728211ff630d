project(
  'sunaba',
  'c',
  'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['buildtype=debugoptimized', 'c_std=gnu17', 'cpp_std=c++17', 'warning_level=2'],
)

fs = import('fs')
gnome = import('gnome')
cc = meson.get_compiler('c')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  '-DG_LOG_DOMAIN="sunaba"',
  '-Wno-missing-field-initializers',
  '-Wno-unused-parameter',
  '-Wformat=2',
  '-fstack-protector-strong',
  '-fvisibility=hidden',
  language: ['c', 'cpp'],
)
add_project_arguments('-Wmissing-prototypes', '-Wshadow', '-Wwrite-strings', language: 'c')

glib = dependency('glib-2.0', version: '>= 2.74', include_type: 'system')
gio = dependency('gio-unix-2.0', include_type: 'system')
gmodule = dependency('gmodule-no-export-2.0', include_type: 'system')
libm = cc.find_library('m')

capability_ids = ['archive', 'audio', 'browser', 'document', 'image', 'model', 'video']
service_ids = ['accounts', 'autostart', 'doctor', 'guide', 'mcp', 'mcp-client', 'network', 'notify', 'packages', 'scheduler', 'secrets']

# The programs find their private parts relative to themselves.
parts_dir = get_option('libdir') / 'sunaba'
relative_path = ['realpath', '--canonicalize-missing', '--no-symlinks']
config = configuration_data()
foreach name, folder : {'SB_PARTS_FROM_BINDIR': parts_dir, 'SB_LOCALE_FROM_BINDIR': get_option('localedir')}
  from_bindir = run_command(
    relative_path,
    '--relative-to=' + get_option('prefix') / get_option('bindir'),
    get_option('prefix') / folder,
    check: true,
  )
  config.set_quoted(name, from_bindir.stdout().strip())
endforeach

# No third party's plugin may take these ids, whichever of them are built.
foreach name, ids : {'SB_CAPABILITY_IDS': capability_ids, 'SB_SERVICE_IDS': service_ids}
  config.set_quoted(name, '["' + '","'.join(ids) + '"]')
endforeach
config.set_quoted('SB_VERSION', meson.project_version())
config.set_quoted('SB_BINDIR', get_option('prefix') / get_option('bindir'))
configure_file(output: 'build-config.h', configuration: config)
config_include = include_directories('.')

subdir('core')
subdir('plugins')
subdir('frontends')
subdir('plugin-template')

# An installation can be moved, and so can its header.
prefix_from_pc = '${pcfiledir}' / run_command(
  relative_path,
  '--relative-to=' + get_option('prefix') / get_option('libdir') / 'pkgconfig',
  get_option('prefix'),
  check: true,
).stdout().strip()

import('pkgconfig').generate(
  name: 'sunaba-plugin',
  description: 'The interface between Sunaba and its plugins',
  extra_cflags: '-I${headerdir}',
  variables: {
    'headerdir': prefix_from_pc / get_option('includedir'),
    'sunaba': prefix_from_pc / get_option('bindir') / 'sunaba',
  },
  uninstalled_variables: {'headerdir': '${srcdir}/core/include', 'sunaba': '${prefix}/sunaba'},
)

# Declared here so that they lie side by side at the top of the build folder.
sunabad = executable('sunabad', 'core/daemon/main.c', dependencies: daemon, install: true)
sunaba = executable('sunaba', cli_sources, dependencies: [frontend, server_drafts], install: true)
sunaba_mcp = executable('sunaba-mcp', mcp_stdio_sources, dependencies: frontend, install: true)

if get_option('desktop').allowed()
  executable('sunaba-desktop', desktop_sources, dependencies: desktop, install: true)
endif

executable(
  'sunaba-host',
  host_sources,
  dependencies: [wire, gmodule],
  install: true,
  install_dir: parts_dir,
)

worker = executable(
  'sunaba-worker',
  worker_sources,
  cpp_args: mozjs_args,
  dependencies: worker_dependencies,
  install: true,
  install_dir: parts_dir,
)

worker_image = custom_target(
  output: 'sunaba-worker.image',
  input: worker_bundle,
  command: [worker, '--write-image', worker_bundle_dir, '@OUTPUT@'],
  install: true,
  install_dir: parts_dir,
)

# For the daemon in the build folder. data/ makes the one that is installed.
configure_file(
  input: 'data/apparmor.in',
  output: 'sunaba-apparmor',
  configuration: {'bindir': meson.current_build_dir()},
)

subdir('data')
subdir('po')

if get_option('tests')
  subdir('tests')
endif
