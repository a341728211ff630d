i18n.gettext('sunaba', preset: 'glib', args: ['--no-location'])
