document_sources = files(
  'convert.c',
  'identify.c',
  'input.c',
  'open.c',
  'package.c',
  'paper.c',
  'plugin.c',
  'read.c',
  'selection.c',
  'source.c',
  'text.c',
)
document_sources += codec_loader
document_dependencies = [
  capability,
  libm,
  dependency('libxml-2.0', include_type: 'system'),
  dependency('libzip', include_type: 'system'),
]

foreach part : ['edit', 'layout', 'mail', 'markup', 'model', 'office', 'pdf', 'replace', 'search', 'table', 'workbook']
  subdir(part)
endforeach

shared_module(
  id,
  document_sources,
  name_prefix: '',
  dependencies: document_dependencies,
  install: true,
  install_dir: plugin_dir,
)

shared_module('codec', name_prefix: '', dependencies: codec, install: true, install_dir: plugin_dir)

foreach file : ['guide.md', 'manifest.json']
  fs.copyfile(file, install: true, install_dir: plugin_dir)
endforeach
