worker_sources += files('natives.c')
