/* SPDX-License-Identifier: MIT */

/* A mail's MIME tree, sorted into what a reader shows and what is attached. */

#pragma once

#include <gmime/gmime.h>

#include "document/source.h"

/* A plainer alternative, for when the bodies from @first up to @end have no text. */
typedef struct
{
  guint first, end;
  GMimeObject *part;
} SbMailSpare;

typedef struct
{
  GMimeMessage *message;
  GPtrArray *bodies;      /* GMimeTextPart, plain or HTML. Of alternatives, only the richest */
  GPtrArray *attachments; /* GMimeObject */
  GArray *spares;         /* SbMailSpare, by their ends */
  guint n_encrypted;
  gboolean is_cut_short;
} SbMail;

SbMail *sb_mail_parse (const SbSource *source, GError **error);
void sb_mail_free (SbMail *mail);

/* Without its transfer encoding. */
GBytes *sb_mail_part_get_bytes (GMimeObject *part);

/* Its own, or one such as "attachment-2.eml". @index counts from 0. */
char *sb_mail_dup_attachment_name (const SbMail *mail, guint index);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SbMail, sb_mail_free)
