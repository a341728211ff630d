<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/sunaba">
    <file>manifest.json</file>
    <file>schemas/capability.json</file>
    <file>schemas/service.json</file>
    <file>schemas/metadata.json</file>
    <file>schemas/result.json</file>
  </gresource>
</gresources>
