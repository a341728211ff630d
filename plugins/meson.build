subdir('common')

# A plugin's folder in the build tree is laid out as it is once installed.
foreach id : capability_ids + service_ids
  if get_option(id).allowed()
    plugin_dir = parts_dir / 'plugins' / id
    subdir(id)
  endif
endforeach
