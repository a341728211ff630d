# For the window, and for the daemon's notifications.
import('i18n').gettext('sunaba', preset: 'glib', args: ['--no-location'])
