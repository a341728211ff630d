shared_module(
  id,
  'alarm.c',
  'batch.c',
  'connectivity.c',
  'cron-next.c',
  'edit.c',
  'firing.c',
  'folder.c',
  'hints.c',
  'outcome.c',
  'partial.c',
  'pattern.c',
  'plugin.c',
  'readiness.c',
  'request.c',
  'scan.c',
  'schedule.c',
  'seen.c',
  'timetable.c',
  'watch.c',
  'watches.c',
  'zone.c',
  name_prefix: '',
  dependencies: [cron, plugin, gio, sqlite_store],
  install: true,
  install_dir: plugin_dir,
)

foreach file : ['guide.md', 'manifest.json']
  fs.copyfile(file, install: true, install_dir: plugin_dir)
endforeach
