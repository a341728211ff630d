# A capability plugin for the tests, and modules that must be refused.
variants = {
  'trial': [],
  'too-new': '-DMINOR=99',
  'no-symbol': '-Dsunaba_plugin_v1=sunaba_plugin_v2',
}

foreach name, args : variants
  shared_module(name, 'plugin.c', name_prefix: '', c_args: args, dependencies: capability)
endforeach

fs.copyfile('manifest.json')
