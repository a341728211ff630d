document_sources += files(
  'builder.c',
  'report.c',
  'tree.c',
  'view-inline.c',
  'view-markdown.c',
  'view-tables.c',
  'view-text.c',
)
