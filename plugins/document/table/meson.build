document_sources += files(
  'csv-split.c',
  'csv-types.c',
  'csv-write.c',
  'dates.c',
  'header.c',
  'numbers.c',
  'ods-read.c',
  'read.c',
  'sheet.c',
  'write.c',
  'xlsx-formats.c',
  'xlsx-read.c',
  'xlsx-write.c',
)
document_dependencies += dependency('xlsxwriter', include_type: 'system')
