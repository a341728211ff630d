# Built apart from Sunaba, as a third party's plugin is.
project('qrcode', 'c', meson_version: '>= 0.64', default_options: ['warning_level=2'])

fs = import('fs')

shared_module(
  'qrcode',
  'plugin.c',
  name_prefix: '',
  gnu_symbol_visibility: 'hidden',
  dependencies: [dependency('sunaba-plugin'), dependency('libqrencode'), dependency('libpng')],
)

fs.copyfile('manifest.json')
fs.copyfile('guide.md')
