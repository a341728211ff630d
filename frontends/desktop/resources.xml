<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/sunaba/Sunaba">
    <file alias="icons/scalable/apps/io.sunaba.Sunaba.svg">data/io.sunaba.Sunaba.svg</file>
    <file alias="gtk/help-overlay.ui">ui/help-overlay.ui</file>
    <file>style.css</file>
    <file>tray.xml</file>
    <file>ui/activity-page.ui</file>
    <file>ui/change-list.ui</file>
    <file>ui/code-view.ui</file>
    <file>ui/dialog.ui</file>
    <file>ui/preferences.ui</file>
    <file>ui/prompt.ui</file>
    <file>ui/schedules-page.ui</file>
    <file>ui/task-header.ui</file>
    <file>ui/task-page.ui</file>
    <file>ui/task-row.ui</file>
    <file>ui/tool-page.ui</file>
    <file>ui/tools-page.ui</file>
    <file>ui/waiting-group.ui</file>
    <file>ui/welcome-page.ui</file>
    <file>ui/when-group.ui</file>
    <file>ui/window.ui</file>
  </gresource>
</gresources>
