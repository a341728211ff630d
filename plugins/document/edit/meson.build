document_sources += files('copy.c', 'dom.c', 'rewrite.c')
