# Each has its sources, and what it needs beyond base.
fuzzers = {
  'channel': {},
  'cron': {'tested': files('../../plugins/scheduler/cron-next.c', '../../core/base/cron.c')},
  'hosts': {},
  'json': {},
  'location': {'tested': files('../../plugins/network/location.c')},
  'path': {},
  'subtitles': {'tested': files('../../plugins/video/srt.c')},
}
if get_option('network').allowed()
  fuzzers += {
    'response': {
      'tested': files('../../plugins/network/response.c'),
      'dependencies': dependency('libsoup-3.0', include_type: 'system'),
    },
  }
endif
if get_option('document').allowed()
  fuzzers += {
    'document': {
      'sources': ['operands.c', 'parts.c'],
      'tested': document_sources,
      'dependencies': document_dependencies,
      'link_args': [
        '-Wl,--wrap=sb_soffice_convert,--wrap=sb_soffice_recalculate',
        '-Wl,--wrap=sb_viewer_render,--wrap=g_mapped_file_get_bytes',
      ],
    },
  }
endif

# Every build compiles them, so that they cannot rot. Only that of scripts/fuzz can link them.
foreach name, fuzzer : fuzzers
  sources = ['fuzz-@0@.c'.format(name), fuzzer.get('sources', [])]
  dependencies = [base, fuzzer.get('dependencies', [])]
  if '-fsanitize=fuzzer-no-link' in get_option('c_args')
    executable(
      'fuzz-' + name,
      sources,
      fuzzer.get('tested', []),
      include_directories: common_includes,
      dependencies: dependencies,
      link_args: ['-fsanitize=fuzzer', fuzzer.get('link_args', [])],
    )
  else
    static_library('fuzz-' + name, sources, include_directories: common_includes, dependencies: dependencies)
  endif
endforeach
