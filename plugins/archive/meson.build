shared_module(
  id,
  'compress.c',
  'copies.c',
  'decompressor.c',
  'extract.c',
  'links.c',
  'list.c',
  'names.c',
  'plugin.c',
  'rar-checks.c',
  'reader-end.c',
  'reader-errors.c',
  'reader-open.c',
  'reader-source.c',
  'reader.c',
  'selection.c',
  'skipped.c',
  'source.c',
  'writer.c',
  'zip-checks.c',
  name_prefix: '',
  dependencies: [
    capability,
    dependency('libarchive', version: '>= 3.6', include_type: 'system'),
    dependency('libzstd', include_type: 'system'),
    dependency('zlib', include_type: 'system'),
  ],
  install: true,
  install_dir: plugin_dir,
)

fs.copyfile('manifest.json', install: true, install_dir: plugin_dir)
fs.copyfile('guide.md', install: true, install_dir: plugin_dir)
