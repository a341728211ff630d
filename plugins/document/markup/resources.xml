<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/sunaba/markup">
    <file>page.css</file>
    <file>styles.xml</file>
  </gresource>
</gresources>
