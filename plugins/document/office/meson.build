document_sources += files(
  'chart.c',
  'describe.c',
  'flow.c',
  'list.c',
  'node.c',
  'numbering.c',
  'odf.c',
  'office.c',
  'ole.c',
  'ooxml.c',
  'page.c',
  'soffice.c',
  'symbols.c',
)

# LibreOffice loads it, and has no sanitizer's runtime.
shared_module(
  'gate',
  'gate.c',
  name_prefix: '',
  override_options: ['b_sanitize=none'],
  install: true,
  install_dir: plugin_dir / 'office',
)
