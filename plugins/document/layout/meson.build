document_sources += files(
  'aligned.c',
  'annotations.c',
  'arrange.c',
  'content.c',
  'glyphs.c',
  'gutters.c',
  'lines.c',
  'print.c',
  'prose.c',
  'repair.c',
  'ruled.c',
  'scan-rules.c',
  'scan.c',
  'shading.c',
  'spans.c',
  'strokes.c',
  'table-columns.c',
  'table-rows.c',
  'tables.c',
  'text-layer.c',
)

document_dependencies += dependency('fribidi', include_type: 'system')
