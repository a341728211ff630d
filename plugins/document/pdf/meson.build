document_sources += files(
  'appearance.c',
  'assemble.c',
  'catalog.c',
  'compress.c',
  'drawing.c',
  'edit.c',
  'file.c',
  'fill.c',
  'fonts.c',
  'form-copy.c',
  'form.c',
  'hidden-font.c',
  'hidden-text.c',
  'images.c',
  'layers.c',
  'layout.c',
  'links.c',
  'objects.c',
  'ocr-queue.c',
  'ocr.c',
  'picture.c',
  'read.c',
  'render.c',
  'resources.c',
  'scanned.c',
  'searchable.c',
  'tags.c',
  'trees.c',
  'watermark.c',
)

foreach name : ['gdk-pixbuf-2.0', 'harfbuzz-subset', 'libdeflate', 'pangocairo', 'poppler-glib']
  document_dependencies += dependency(name, include_type: 'system')
endforeach

# The flags of qpdf 12.4 hold -std=c++20, which a C compiler refuses.
qpdf = dependency('libqpdf')
document_dependencies += declare_dependency(
  compile_args: '-idirafter' + qpdf.get_variable('includedir'),
  dependencies: qpdf.partial_dependency(link_args: true, links: true),
)

document_sources += files('../picture/inline-svg.c', '../picture/jpeg.c', '../picture/web-page.c')
