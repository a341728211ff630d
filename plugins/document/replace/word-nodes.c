/* SPDX-License-Identifier: MIT */

/* How Word's nodes are made and copied, with tracked changes or without. */

#include "document/replace/nodes.h"
#include "document/replace/word.h"

const SbCopyRule sb_word_copy_rules[] = {
  { SB_COPY_REFUSE, "footnoteReference endnoteReference chart relIds object control altChunk "
                    "moveFrom moveTo" },
  { SB_COPY_OMIT, "commentReference dataBinding " SB_WORD_RANGE_MARKS },
  { SB_COPY_OMIT, NULL, "paraId textId anchorId editId spid" },
  { SB_COPY_NUMBER,
    "docPr ins del moveTo cellIns cellDel cellMerge rPrChange pPrChange trPrChange tcPrChange "
    "tblPrChange tblPrExChange tblGridChange sectPrChange numberingChange",
    "id" },
  { SB_COPY_NUMBER, "id", "val" },
  { SB_COPY_RENAME, "shape rect roundrect oval line group", "id" },
  { 0 },
};

void
sb_word_add_text (xmlNode *run, xmlNode *next, const char *name, const char *text)
{
  const xmlNode *kin = next != NULL ? next : run;

  for (const char *p = text; *p != '\0';)
    {
      gsize length = strcspn (p, "\t\n");
      xmlNode *node = sb_dom_insert (run, next, kin, length > 0 ? name : *p == '\t' ? "tab" : "br");

      sb_dom_insert_text (node, NULL, p, length);
      if (length > 0)
        xmlNodeSetSpacePreserve (node, 1);
      p += MAX (length, 1);
    }
}
