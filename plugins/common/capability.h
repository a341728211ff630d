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

/* Each plugin defines its own, which ends with a NULL name. */
extern const SbMethod sb_methods[];

/* Can be a plugin's invoke(). An error of another domain than ours is the input's fault. */
void sb_capability_invoke (sunaba_call *call, const char *method, const sunaba_message *params);

/* Returns a descriptor to close, or -1. */
int sb_job_open (SbJob *job, const char *path, GError **error);

/* A name for the one output: @input's own, with another extension. */
char *sb_name_after (const char *input, const char *extension);
