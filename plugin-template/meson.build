# What "sunaba plugin new" copies. In the build tree it lies where it does once installed.
foreach name : ['README.md', 'guide.md', 'manifest.json', 'meson.build.in', 'plugin.c', 'test.mjs', 'test.sh']
  fs.copyfile(
    name,
    install: true,
    install_dir: parts_dir / 'plugin-template',
    install_mode: name.endswith('.sh') ? 'rwxr-xr-x' : 'rw-r--r--',
  )
endforeach
