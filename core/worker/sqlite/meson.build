worker_sources += files(
  'binding.c',
  'callbacks.c',
  'connection.c',
  'database-file.c',
  'pages.c',
  'statement.c',
  'transfer.c',
  'vfs.c',
)
worker_dependencies += sqlite
