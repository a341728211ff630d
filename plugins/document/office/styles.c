/* SPDX-License-Identifier: MIT */

#include "document/office/styles.h"

/* Styles may inherit in a circle. */
#define MAX_INHERITANCE 32

void
sb_look_set (SbLook *look, guint mask, guint style)
{
  look->given |= mask;
  look->style = (look->style & ~mask) | (style & mask);
}

void
sb_look_set_font (SbLook *look, const SbSymbolFont *font)
{
  look->given |= SB_LOOK_FONT;
  look->font = font;
}

SbLook
sb_look_combine (SbLook outer, SbLook inner)
{
  sb_look_set (&outer, inner.given, inner.style);
  if (inner.given & SB_LOOK_FONT)
    outer.font = inner.font;
  return outer;
}

static void
style_free (gpointer data)
{
  g_free ((char *) ((SbTraits *) data)->parent);
  g_free (data);
}

GHashTable *
sb_styles_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, style_free);
}

void
sb_styles_add (GHashTable *styles, const char *id, SbTraits traits)
{
  if (id == NULL)
    return;

  traits.parent = g_strdup (traits.parent);
  g_hash_table_insert (styles, g_strdup (id), g_memdup2 (&traits, sizeof traits));
}

static guint
inherit (guint own, guint parents)
{
  return own != SB_INHERITED ? own : parents;
}

SbTraits
sb_styles_resolve (GHashTable *styles, SbTraits traits)
{
  for (guint i = 0; i < MAX_INHERITANCE && traits.parent != NULL; i++)
    {
      const SbTraits *parent = g_hash_table_lookup (styles, traits.parent);

      /* Some programs name a built-in style and do not define it. */
      if (parent == NULL)
        {
          traits.heading = inherit (traits.heading, sb_styles_guess_heading (traits.parent));
          break;
        }

      traits =
          (SbTraits){ parent->parent, sb_look_combine (parent->look, traits.look),
                      inherit (traits.heading, parent->heading),
                      inherit (traits.list, parent->list), inherit (traits.level, parent->level) };
    }

  traits.heading = inherit (traits.heading, 0);

  /* That a heading's style is bold or slanted says no more than that it is a heading. */
  if (traits.heading > 0)
    sb_look_set (&traits.look, SB_STYLE_BOLD | SB_STYLE_ITALIC, 0);
  return traits;
}

/* Word saves the English name in every language, but other programs do not. */
guint
sb_styles_guess_heading (const char *name)
{
  static const char *const words[] = {
    "heading",    "überschrift", "titre",    "título", "titolo", "kop",    "rubrik",
    "overskrift", "otsikko",     "nagłówek", "nadpis", "başlık", "címsor", "заголовок",
    "見出し",     "标题",        "標題",     "제목",   NULL,
  };
  gsize length = name != NULL ? strlen (name) : 0;
  g_autofree char *word = NULL;

  if (length > 0 && g_ascii_strcasecmp (name, "title") == 0)
    return 1;
  if (length == 0 || name[length - 1] < '1' || name[length - 1] > '9')
    return SB_INHERITED;

  word = g_strchomp (g_utf8_strdown (name, (gssize) length - 1));
  return g_strv_contains (words, word) ? (guint) (name[length - 1] - '0') : SB_INHERITED;
}
