/* SPDX-License-Identifier: MIT */

/* The calls of a capability plugin: the one that it is answering, and those that it has made. */

#pragma once

#include "base/message.h"
#include "host/link.h"

struct sunaba_call
{
  guint32 id;

  /* The incoming call. */
  GMutex lock;
  char *options_text;
  sunaba_message options;
  char *caller;
  GStringChunk *strings;  /* that were handed to the plugin */
  GString *data;          /* an open object */
  GPtrArray *outputs;     /* those that are open */
  GHashTable *prefetched; /* an input's path → the id of the request that opens it */
  gint64 next_progress_us;

  /* An outgoing one. */
  const sunaba_listener *listener;
  void *listener_data;
};

extern const sunaba_host sb_host_table;

void sb_call_invoke (const sunaba_plugin *plugin, const SbFrame *frame);
void sb_call_on_answer (const SbFrame *frame);

/* files.c */
void sb_prefetch_input (sunaba_call *call, const char *path);
void sb_drop_prefetched (sunaba_call *call);
int sb_open_input (sunaba_call *call, const char *path);
int sb_open_replaced (sunaba_call *call, const char *label);
bool sb_walk_input (sunaba_call *call, const char *path,
                    bool (*each) (const sunaba_entry *entry, void *data), void *data);
sunaba_output *sb_create_output (sunaba_call *call, const char *name);
void sb_write_output (sunaba_output *output, const void *bytes, size_t length, int64_t offset);
void sb_close_output (sunaba_output *output, int64_t modified_ms);
