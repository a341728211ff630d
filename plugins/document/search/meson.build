document_sources += files(
  'index.c',
  'query.c',
  'refresh.c',
  'search.c',
  'spellings.c',
  'tokens.c',
  'writer.c',
)
document_sources += sqlite_store_sources
document_dependencies += sqlite
