<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/sunaba/guide">
    <file>sections/conventions.txt</file>
    <file>sections/files.md</file>
    <file>sections/main.md</file>
    <file>sections/node.md</file>
    <file>sections/office.md</file>
    <file>sections/settings.md</file>
    <file>sections/tools.md</file>
  </gresource>
</gresources>
