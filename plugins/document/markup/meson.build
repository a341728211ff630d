document_sources += files(
  'docx-body.c',
  'docx-package.c',
  'docx-xml.c',
  'epub.c',
  'html-element.c',
  'html-parse.c',
  'html-walk.c',
  'markup.c',
  'pdf-flow.c',
  'pdf-lines.c',
  'pdf-marks.c',
  'pdf-pages.c',
  'pdf-table.c',
  'pictures.c',
  'read-controls.c',
  'read-html.c',
  'read-list.c',
  'read-markdown.c',
  'read-math.c',
  'read-style.c',
  'read-table.c',
  'resources.c',
  'style-sheet.c',
  'table-kind.c',
  'write-html.c',
)
document_sources += gnome.compile_resources('markup-resources', 'resources.xml', c_name: 'sb_markup')

foreach name : ['gdk-pixbuf-2.0', 'gumbo', 'libcmark-gfm', 'pangocairo']
  document_dependencies += dependency(name, include_type: 'system')
endforeach
document_dependencies += gio
