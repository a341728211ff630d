/* SPDX-License-Identifier: MIT */

/* A capability plugin in GLib's terms: a table of methods that return TRUE or set an error. */

#pragma once

#include "base/json-writer.h"
#include "common/host.h"

typedef struct
{
  sunaba_call *call;
  const char *method; /* after the dot */
  SbJson options;     /* checked, with defaults filled in and the conventions applied */
  GString *data;      /* an open object: the result. A "message" in it becomes the result's own */
} SbJob;

typedef struct
{
  const char *name; /* after the dot */
  gboolean (*run) (SbJob *job, GError **error);
} SbMethod;

/* For a plugin's init(): runs @start, and logs why it failed. */
bool sb_capability_init (const sunaba_host *host, sunaba_context *context,
                         gboolean (*start) (GError **error));

/* For a plugin's invoke(). @methods ends with a NULL name, whose function gets all other methods.
 * An error of another domain than ours is the input's fault. */
void sb_capability_invoke (const SbMethod *methods, sunaba_call *call, const char *method,
                           const sunaba_message *params);

/* Returns a descriptor to close, or -1. */
int sb_job_open (SbJob *job, const char *path, GError **error);

/* The path of a file beside the plugin's own module. */
char *sb_name_own_file (const char *name);

/* These read the options of a method, or an object among them. */
double sb_option_number (SbJson options, const char *name, double fallback);
gboolean sb_option_is_true (SbJson options, const char *name);
gboolean sb_option_equals (SbJson options, const char *name, const char *value);

/* @input's name, without its folder and extension. */
char *sb_name_stem (const char *input);

/* As "stem-007.png", with digits enough that @count such names sort in order. */
char *sb_name_numbered (const char *stem, guint number, guint count, const char *extension);

/* A name for the one output: @input's own, with another extension. */
char *sb_name_after (const char *input, const char *extension);
