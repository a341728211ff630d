worker_sources += files(
  'cipher.c',
  'digest.c',
  'key-formats.c',
  'key-operations.c',
  'key.c',
  'natives.c',
  'support.c',
)

worker_dependencies += declare_dependency(
  compile_args: '-DOPENSSL_NO_DEPRECATED',
  dependencies: dependency('libcrypto', version: '>= 3.0', include_type: 'system'),
)
