/* SPDX-License-Identifier: MIT */

/* GStreamer with no registry. A plugin of it is loaded when one of its elements is first
 * made, so nothing is scanned, and no element exists that could follow a playlist or a link. */

#pragma once

#include <gst/gst.h>

#include "base/error.h"

gboolean sb_elements_init (GError **error);

/* Elements that are linked one after the other as they are added to a bin.
 * After a failure, adding does nothing, and sb_chain_finish() gives the reason. */
typedef struct
{
  GstElement *bin;
  GstElement *first;
  GstElement *last;
  GError *error;
} SbChain;

/* Takes pairs of a property and its value as text. */
void sb_chain_add (SbChain *chain, const char *name, ...) G_GNUC_NULL_TERMINATED;

/* Sinks @element's floating reference. */
void sb_chain_append (SbChain *chain, GstElement *element);

/* Takes @caps. */
void sb_chain_add_caps (SbChain *chain, GstCaps *caps);

/* These act on the last element. */
void sb_chain_set_int (SbChain *chain, const char *property, int value);
void sb_chain_add_probe (SbChain *chain, GstPadProbeType type, GstPadProbeCallback func,
                         gpointer user_data);

gboolean sb_chain_finish (SbChain *chain, GError **error);

/* A pipeline that is stopped before it is freed. */
typedef GstElement SbPipeline;

void sb_pipeline_free (SbPipeline *pipeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbPipeline, sb_pipeline_free)

/* Waits for a message of @types or an error. Returns the error's text, or NULL. */
char *sb_pipeline_wait (SbPipeline *pipeline, GstMessageType types, GstClockTime timeout);
