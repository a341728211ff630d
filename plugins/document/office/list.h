/* SPDX-License-Identifier: MIT */

/* The bullets and numbers of lists, which a file gives as rules and not as text. */

#pragma once

#include "document/office/symbols.h"

#define SB_LIST_LAST_LEVEL 8
#define SB_LIST_MAX_START 1000000
#define SB_LIST_BULLET "•"

typedef struct
{
  char *pattern; /* such as "%1.%2)", in which %1 is the first level's number */
  char *format;  /* by Word's name or ODF's: "lowerRoman" or "i" */
  guint start;
  guint next;
  gboolean has_begun;
  gboolean is_legal; /* all numbers in its label are Arabic */
} SbListLevel;

typedef struct
{
  SbListLevel levels[SB_LIST_LAST_LEVEL + 1];
} SbList;

/* Lists by their names. */
GHashTable *sb_lists_new (void);
SbList *sb_lists_ensure (GHashTable *lists, const char *name);

/* Takes @text, which may be NULL, for a level's pattern or format. */
void sb_list_set_text (char **member, char *text);

/* Makes @level one of bullets. @character, in @font, is kept if it is a tick or a box. */
void sb_list_set_bullet (SbListLevel *level, const char *character, const SbSymbolFont *font);

/* Returns: (nullable): that tick or box. */
char *sb_list_dup_tick (const char *character, const SbSymbolFont *font);

void sb_list_restart (SbList *list, guint level);
void sb_list_set_next (SbList *list, guint level, guint number);

/* Counts an item. Returns: its label, which may be empty. */
char *sb_list_count (SbList *list, guint level);
