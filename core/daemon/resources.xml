<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/sunaba">
    <file>manifest.json</file>
    <file>schemas/capability.json</file>
    <file>schemas/service.json</file>
    <file>schemas/metadata.json</file>
    <file>schemas/result.json</file>
    <file>guide/main.md</file>
    <file>guide/conventions.txt</file>
    <file>guide/files.md</file>
    <file>guide/node.md</file>
    <file>guide/settings.md</file>
  </gresource>
</gresources>
