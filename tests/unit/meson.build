# Stands in for the worker, and so cannot have the sanitizers either.
probe = executable(
  'probe',
  'probe.c',
  '../../core/base/error.c',
  '../../core/worker/lockdown.c',
  include_directories: core_includes,
  c_args: '-fno-sanitize=all',
  link_args: '-fno-sanitize=all',
  dependencies: glib,
)

# For tests/e2e/rogue.test.js.
executable(
  'rogue',
  'rogue.c',
  wire_sources,
  include_directories: core_includes,
  c_args: '-fno-sanitize=all',
  link_args: '-fno-sanitize=all',
  dependencies: glib,
)

# For plugins/scheduler/tests.
shared_module('clock', 'clock.c', name_prefix: '', dependencies: unsanitized)
executable(
  'cron-times',
  'cron-times.c',
  '../../plugins/scheduler/cron-next.c',
  '../../plugins/scheduler/zone.c',
  include_directories: '../../plugins',
  dependencies: [cron, base],
)

# Its checks are made as it is compiled.
static_library('abi', 'abi.c', include_directories: core_includes)

unit_tests = {
  'address': files('../../plugins/network/address.c'),
  'bus': [],
  'channel': [],
  'fiber': [],
  'history': [],
  'hosts': [],
  'json': [],
  'mask': [],
  'queue': [],
  'reasons': [],
  'sandbox': [],
  'temp': [],
  'timing': files('../../plugins/scheduler/cron-next.c', '../../frontends/common/timing.c'),
}

foreach name, sources : unit_tests
  test(
    name,
    executable(
      'test-' + name,
      'test-' + name + '.c',
      sources,
      include_directories: ['../../plugins', '../../frontends'],
      dependencies: [cron, daemon, words],
    ),
    depends: probe,
    protocol: 'tap',
    timeout: 120,
  )
endforeach
