document_sources += files('mail.c', 'parts.c')
document_dependencies += dependency('gmime-3.0', include_type: 'system')
