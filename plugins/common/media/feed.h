/* SPDX-License-Identifier: MIT */

/* Passes buffers to elements from the caller's own thread. */

#pragma once

#include "common/media/elements.h"

/* A pad to push into @element, whose stream has @caps and plays at @rate. */
GstPad *sb_feed_new (GstElement *element, GstCaps *caps, double rate);

/* Before the first push, for timestamps that do not count from 0. */
void sb_feed_set_segment (GstPad *feed, const GstSegment *segment);

/* Elements that work like a function: what a buffer gives is there when the push returns. */
typedef struct
{
  SbPipeline *bin;
  GstPad *feed;
  GstPad *drain;
  GQueue results; /* of GstBuffer */
} SbFilter;

/* Takes @chain's bin. */
SbFilter *sb_filter_new (SbChain *chain, GstCaps *caps, double rate, GError **error);
void sb_filter_free (SbFilter *filter);

/* Takes @buffer. */
gboolean sb_filter_push (SbFilter *filter, GstBuffer *buffer, GError **error);
