subdir('common')

# A plugin's folder in the build tree is laid out as it is once installed.
foreach id : [
  'archive',
  'audio',
  'browser',
  'document',
  'image',
  'mcp',
  'model',
  'network',
  'notify',
  'scheduler',
  'secrets',
  'video',
]
  if get_option(id).allowed()
    plugin_dir = parts_dir / 'plugins' / id
    subdir(id)
  endif
endforeach
