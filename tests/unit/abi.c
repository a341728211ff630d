/* SPDX-License-Identifier: MIT */

/* The baseline of the plugin ABI. A plugin that was built against any 1.x must
 * keep working, so no line here may change: a new member gets a new line.
 *
 * Places are in pointer-sized slots, which holds on every ABI that Linux has. */

#include <sunaba-plugin.h>

#define PIN_AT(type, member, offset, ...)                                                          \
  _Static_assert(offsetof (type, member) == (offset), #type "." #member " has moved");             \
  _Static_assert(__builtin_types_compatible_p (__typeof__ (((type *) 0)->member), __VA_ARGS__),    \
                 #type "." #member " has changed")
#define PIN(type, member, slot, ...) PIN_AT (type, member, (slot) * sizeof (void *), __VA_ARGS__)

/* Plugins make these themselves, so they cannot even grow. */
#define PIN_SIZE(type, slots)                                                                      \
  _Static_assert(sizeof (type) == (slots) * sizeof (void *), #type " has changed its size")

typedef sunaba_call Call;
typedef const sunaba_message Message;

_Static_assert(SUNABA_ABI_MAJOR == 1, "A new major version needs a baseline of its own");

PIN (sunaba_message, json, 0, const char *);
PIN (sunaba_message, length, 1, size_t);
PIN (sunaba_message, fd, 2, int);
PIN (sunaba_message, data, 3, const void *);
PIN (sunaba_message, data_length, 4, size_t);
PIN_SIZE (sunaba_message, 5);

PIN (sunaba_error, code, 0, const char *);
PIN (sunaba_error, message, 1, const char *);
PIN_SIZE (sunaba_error, 2);

PIN (sunaba_listener, event, 0, void (*) (const char *, Message *, void *));
PIN (sunaba_listener, done, 1, void (*) (Message *, const sunaba_error *, void *));
PIN_SIZE (sunaba_listener, 2);

PIN (sunaba_plugin, size, 0, size_t);
PIN (sunaba_plugin, minor, 1, uint32_t);
PIN (sunaba_plugin, init, 2, bool (*) (const sunaba_host *, sunaba_context *));
PIN (sunaba_plugin, invoke, 3, void (*) (Call *, const char *, Message *));
PIN (sunaba_plugin, shutdown, 4, void (*) (void));

PIN (sunaba_host, size, 0, size_t);
PIN (sunaba_host, minor, 1, uint32_t);
PIN (sunaba_host, complete, 2, void (*) (Call *, Message *));
PIN (sunaba_host, fail, 3, void (*) (Call *, const sunaba_error *));
PIN (sunaba_host, emit, 4, void (*) (Call *, const char *, Message *));
PIN (sunaba_host, on_cancel, 5, void (*) (Call *, void (*) (void *), void *));
PIN (sunaba_host, call, 6,
     Call *(*) (sunaba_context *, Call *, const char *, Message *, const sunaba_listener *,
                void *) );
PIN (sunaba_host, cancel, 7, void (*) (Call *));
PIN (sunaba_host, log, 8, void (*) (sunaba_context *, const char *));
PIN (sunaba_host, caller, 9, const char *(*) (Call *) );
PIN (sunaba_host, record, 10, void (*) (Call *, const char *, const char *));
PIN (sunaba_host, config, 11, const char *(*) (sunaba_context *, const char *) );

/* 1.1 */
PIN (sunaba_host, get_string, 12, const char *(*) (Call *, const char *) );
PIN (sunaba_host, get_number, 13, double (*) (Call *, const char *, double));
PIN (sunaba_host, set_string, 14, void (*) (Call *, const char *, const char *));
PIN (sunaba_host, set_number, 15, void (*) (Call *, const char *, double));
PIN (sunaba_host, open_input, 16, int (*) (Call *, const char *));
PIN (sunaba_host, walk_input, 17,
     bool (*) (Call *, const char *, bool (*) (const sunaba_entry *, void *), void *));
PIN (sunaba_host, create_output, 18, sunaba_output *(*) (Call *, const char *) );
PIN (sunaba_host, write_output, 19, void (*) (sunaba_output *, const void *, size_t, int64_t));
PIN (sunaba_host, close_output, 20, void (*) (sunaba_output *, int64_t));
PIN (sunaba_host, progress, 21, void (*) (Call *, double, double));

PIN (sunaba_entry, path, 0, const char *);
PIN (sunaba_entry, type, 1, sunaba_entry_type);
PIN (sunaba_entry, size, 2, int64_t);
PIN_AT (sunaba_entry, modified_ms, 2 * sizeof (void *) + 8, int64_t);
_Static_assert(SUNABA_ENTRY_FILE == 0 && SUNABA_ENTRY_FOLDER == 1 && SUNABA_ENTRY_OTHER == 2,
               "sunaba_entry_type has changed");

/* 1.2 */
PIN (sunaba_host, hold, 22, void (*) (sunaba_context *, bool));
PIN (sunaba_host, state_folder, 23, const char *(*) (sunaba_context *) );

/* 1.3 */
PIN_AT (sunaba_entry, version, 2 * sizeof (void *) + 16, int64_t);
_Static_assert(SUNABA_ENTRY_UNREADABLE == 3, "sunaba_entry_type has changed");

/* 1.4 */
PIN (sunaba_host, count_use, 24, void (*) (Call *, const char *, bool));

/* 1.5 */
PIN (sunaba_host, open_replaced, 25, int (*) (Call *, const char *));

/* 1.6 */
PIN (sunaba_host, prefetch_input, 26, void (*) (Call *, const char *));

/* The one place that does change: a table that has grown needs a new minor version. */
_Static_assert(SUNABA_ABI_MINOR == 6 && sizeof (sunaba_host) == 27 * sizeof (void *) &&
                   sizeof (sunaba_plugin) == 5 * sizeof (void *),
               "Raise SUNABA_ABI_MINOR for a new member, and pin it here");
