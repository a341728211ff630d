/* SPDX-License-Identifier: MIT */

/* A story is a stretch of running text: the body, a note, a text box or a cell. Element readers say
 * what they meet, and the story makes the blocks. */

#pragma once

#include "document/office/flow.h"
#include "document/office/part.h"
#include "document/office/styles.h"

/* What a paragraph is for. All zero is an ordinary one. */
typedef struct
{
  guint heading;     /* its level, from 1 */
  const char *label; /* NULL outside a list, and "" for an item that plain text does not mark */
  guint level;       /* in its list, from 0 */
  guint number;      /* of such an item, if it has one */
} SbRole;

struct SbStory
{
  SbFlow *flow;
  SbBlock *parent;
  SbPart *part; /* whose relations count. NULL in ODF */

  /* For the text that comes next. A reader that changes them puts them back. */
  SbLook look;
  const char *link;

  /* The rest is for story.c and story-table.c. */
  guint depth;
  gboolean is_in_paragraph;
  gboolean skips_indent;
  gboolean is_at_equation; /* at its start or its end */
  SbRole role;
  SbBlock *block; /* the paragraph, once it has text */
  SbBlock *item;  /* that holds it */
  gsize label_end;
  SbBlock *cell;     /* if not NULL, it takes all the text, and no blocks are made */
  SbBlock *later;    /* the text boxes of a cell's paragraph */
  SbBlock *previous; /* the last paragraph */
  SbBlock *table;
  guint n_rows, n_cells;
};

/* Gives an element to its reader, or does so with each of its children. */
SbElementReader sb_story_read, sb_story_read_children;

/* Streams a long @part, whose root's children and theirs are read. See sb_nodes_stream(). */
void sb_story_read_part (SbStory *story, const char *part, const char *const *containers);

/* Closes what is still open. */
void sb_story_end (SbStory *story);

/* Has @read make a story of @node, under @parent. */
void sb_story_read_into (const SbStory *story, SbBlock *parent, const SbNode *node,
                         SbElementReader *read);

/* The same for a text box, which comes after the paragraph that holds it. */
void sb_story_read_box (SbStory *story, const SbNode *node, SbElementReader *read);

/* Returns: the block whose next child comes after the present paragraph or table. */
SbBlock *sb_story_get_place (SbStory *story);

/* Adds an empty comment there. @author may be NULL. */
SbBlock *sb_story_add_comment (SbStory *story, const char *author);

/* A paragraph that is not ended goes on in the next one. */
void sb_story_start_paragraph (SbStory *story, SbRole role);
void sb_story_end_paragraph (SbStory *story);

/* Adds text in the story's look and font. */
void sb_story_add_text (SbStory *story, const char *text, gsize length);

/* The same for text that is not the file's own, to which no symbol font applies. */
void sb_story_add (SbStory *story, const char *text);

/* Adds the line of an equation, with spaces where it would run into a number or a word. */
void sb_story_add_equation (SbStory *story, const char *text);

/* Adds a space, unless the paragraph is empty or ends in white space. */
void sb_story_add_gap (SbStory *story);
void sb_story_add_tick_box (SbStory *story, gboolean is_ticked);
void sb_story_add_figure (SbStory *story, const char *alt);
void sb_story_add_note_mark (SbStory *story, const SbBlock *note);
SbElementReader sb_story_read_tab, sb_story_read_break;

/* Takes @part, a file that was inserted here. */
void sb_story_add_document (SbStory *story, SbDocument *part);

/* Adds the text of @cell to a story that is a cell, after @separator. */
void sb_story_add_words (SbStory *story, const SbBlock *cell, char separator);

/* A table starts with its first row, since a streamed one is only met at its end. A table inside a
 * cell is only words of that cell. */
void sb_story_start_row (SbStory *story);
void sb_story_add_empty_cells (SbStory *story, guint count);
void sb_story_end_table (SbStory *story);
SbElementReader sb_story_read_cell, sb_story_read_table;

/* A cell under a merged one is empty, whatever it holds. */
SbElementReader sb_story_read_covered_cell;
