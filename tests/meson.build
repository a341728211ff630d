subdir('screen-reader')
subdir('trial')
subdir('unit')
subdir('fuzz')

# Each group of end-to-end tests, with its suites. scripts/test leaves "sanitized" to the build with sanitizers.
if get_option('b_sanitize') == 'none'
  groups = {'daemon-once': ['e2e', 'sanitized'], 'capabilities': ['e2e', 'sanitized'], 'shipped': ['e2e']}
else
  groups = {'daemon': ['e2e'], 'capabilities': ['e2e']}
endif

foreach group, suites : groups
  test(
    group,
    find_program('../scripts/test-group'),
    args: group,
    env: {'SUNABA_BUILD': meson.project_build_root(), 'MALLOC_PERTURB_': '0'},
    suite: suites,
    is_parallel: false,
    priority: -1,
    timeout: 1200,
    verbose: true,
  )
endforeach
