app_id = 'io.sunaba.Sunaba'
i18n = import('i18n')

desktop_sources = files(
  'access-page.c',
  'activity-page.c',
  'app.c',
  'approval-dialog.c',
  'change-list.c',
  'changes.c',
  'code-view.c',
  'comparison-page.c',
  'dialog.c',
  'field.c',
  'focus.c',
  'form-item.c',
  'form.c',
  'link.c',
  'locations.c',
  'names.c',
  'notifier.c',
  'permission-rows.c',
  'picture.c',
  'place-dialog.c',
  'preferences.c',
  'problem-words.c',
  'prompt.c',
  'question-dialog.c',
  'result-view.c',
  'removed-tools.c',
  'schedule-dialog.c',
  'schedule-list.c',
  'schedules-page.c',
  'state.c',
  'task-details.c',
  'task-header.c',
  'task-page.c',
  'task-repeat.c',
  'task-row.c',
  'task-title.c',
  'task-undo.c',
  'task-words.c',
  'tool-dialogs.c',
  'tool-page.c',
  'tools-page.c',
  'tray.c',
  'typed.c',
  'waiting-group.c',
  'waiting-words.c',
  'watch.c',
  'welcome-page.c',
  'when-group.c',
  'widgets.c',
  'window.c',
  'words.c',
) + gnome.compile_resources('desktop-resources', 'resources.xml')

desktop = declare_dependency(
  compile_args: [
    '-DGETTEXT_PACKAGE="sunaba"',
    '-DSB_APP_ID="@0@"'.format(app_id),
    '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
    '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
  ],
  dependencies: [
    dependency('dbusmenu-glib-0.4', include_type: 'system'),
    dependency('gtksourceview-5', include_type: 'system'),
    dependency('libadwaita-1', version: '>= 1.2', include_type: 'system'),
    frontend,
    server_drafts,
  ],
)

foreach kind, folder : {'desktop': 'applications', 'metainfo.xml': 'metainfo'}
  i18n.merge_file(
    input: 'data' / app_id + '.' + kind + '.in',
    output: app_id + '.' + kind,
    type: kind == 'desktop' ? 'desktop' : 'xml',
    po_dir: meson.project_source_root() / 'po',
    install: true,
    install_dir: get_option('datadir') / folder,
  )
endforeach

install_data('data' / app_id + '.svg', install_dir: get_option('datadir') / 'icons/hicolor/scalable/apps')
install_data('data' / app_id + '-symbolic.svg', install_dir: get_option('datadir') / 'icons/hicolor/symbolic/apps')
