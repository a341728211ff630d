shared_module(
  id,
  'alarm.c',
  'connectivity.c',
  'cron-next.c',
  'cron-parse.c',
  'firing.c',
  'outcome.c',
  'plugin.c',
  'readiness.c',
  'schedule.c',
  'timetable.c',
  'zone.c',
  name_prefix: '',
  dependencies: [plugin, gio, sqlite_store],
  install: true,
  install_dir: plugin_dir,
)

foreach file : ['guide.md', 'manifest.json']
  fs.copyfile(file, install: true, install_dir: plugin_dir)
endforeach
