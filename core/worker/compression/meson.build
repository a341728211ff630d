worker_sources += files('codec-brotli.c', 'codec-zlib.c', 'codec-zstd.c', 'natives.c')
worker_dependencies += [
  dependency('libbrotlidec'),
  dependency('libbrotlienc'),
  dependency('libzstd'),
  dependency('zlib'),
]
