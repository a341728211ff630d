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
# Its pkg-config file can bring minizip's zip.h, which would hide libzip's.
document_dependencies += meson.get_compiler('c').find_library('xlsxwriter', has_headers: 'xlsxwriter.h')
