install_man('sunaba-mcp.1', 'sunabad.1')
if get_option('desktop').allowed()
  install_man('sunaba-desktop.1')
endif

custom_target(
  input: 'sunaba.1.in',
  output: 'sunaba.1',
  command: [find_program('write-man.sh'), '@INPUT@', sunaba],
  capture: true,
  install: true,
  install_dir: get_option('mandir') / 'man1',
)

install_data('sunaba.bash', rename: 'sunaba', install_dir: get_option('datadir') / 'bash-completion/completions')

configure_file(
  input: 'sunabad.service.in',
  output: 'sunabad.service',
  configuration: {'bindir': get_option('prefix') / get_option('bindir')},
  # systemd looks in lib/ only under /usr and /usr/local.
  install_dir: (get_option('prefix').startswith('/usr') ? 'lib' : get_option('datadir')) / 'systemd/user',
)

configure_file(
  input: 'apparmor.in',
  output: 'sunaba-apparmor',
  configuration: {'bindir': get_option('prefix') / get_option('bindir')},
  # Not in /etc/apparmor.d, where AppArmor 3 would fail on it.
  install_dir: parts_dir,
)

manifests = []
shapes = []
foreach id : capability_ids
  manifests += files('..' / 'plugins' / id / 'manifest.json')
  if id != 'browser'
    shapes += files('..' / 'plugins' / id / 'data.json')
  endif
endforeach

expand_manifest = executable('expand-manifest', 'expand-manifest.c', dependencies: base)

custom_target(
  input: ['write-types.js', expand_manifest, 'sandbox.d.ts.in', manifests],
  output: 'sandbox.d.ts',
  depend_files: shapes,
  command: [find_program('node'), '@INPUT@'],
  capture: true,
  install: true,
  install_dir: get_option('datadir') / 'sunaba',
)

meson.add_install_script(find_program('node'), files('install-manual.js'), get_option('datadir') / 'doc/sunaba')
