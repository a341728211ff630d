/* SPDX-License-Identifier: MIT */

#include "desktop/waiting/waiting-words.h"

#include "base/words/wishes.h"

const char *
sb_translate (const char *text)
{
  return gettext (text);
}

char *
sb_word_on_one_line (SbJson string, glong max_chars)
{
  g_autofree char *text = sb_json_to_string (string);
  g_autoptr (GString) line = g_string_new (NULL);

  for (const char *at = text; at != NULL && *at != '\0'; at = g_utf8_next_char (at))
    {
      gunichar c = g_utf8_get_char (at);

      if (g_unichar_isspace (c) && !g_str_has_suffix (line->str, " "))
        g_string_append_c (line, ' ');
      else if (g_unichar_isgraph (c) && !g_unichar_isspace (c))
        g_string_append_unichar (line, c);
    }

  return sb_shorten (g_strstrip (line->str), max_chars);
}

gboolean
sb_waiting_is (SbJson item, const char *kind)
{
  return sb_json_equals (sb_json_get (item, "kind"), kind);
}

gboolean
sb_waiting_is_cut_off (SbJson item)
{
  return sb_json_is_true (sb_json_get (item, "isCutOff"));
}

gboolean
sb_waiting_holds_up_work (SbJson item)
{
  return !sb_waiting_is (item, "rehearsal");
}

static gboolean
is_for_server (SbJson item)
{
  return sb_json_is_true (sb_json_get (item, "isServer"));
}

static char *
name_tool (SbJson item, const char *key)
{
  g_autofree char *name = sb_json_get_string (item, key);

  return name != NULL ? sb_name_asking_tool (name, sb_translate)
                      : g_strdup (_ ("A one-off script"));
}

static char *
word_approval (SbJson item)
{
  g_auto (GStrv) wishes = sb_approval_list_wishes (item, sb_translate);

  return g_strdup (wishes[0]);
}

char *
sb_word_question (SbJson question)
{
  g_autofree char *tool = name_tool (question, "name");

  return g_strdup_printf (
      sb_waiting_is_cut_off (question)
          ? _ ("%s had a question for you, but Sunaba stopped before you answered.")
          : _ ("%s has a question for you."),
      tool);
}

static char *
word_settings (SbJson item)
{
  g_autofree char *tool = name_tool (item, "name");

  return g_strdup_printf (_ ("%s cannot run until you enter its settings."), tool);
}

static char *
word_account (SbJson item)
{
  g_autofree char *tool = name_tool (item, "tool");
  g_autofree char *name = sb_json_get_string (item, "name");

  return g_strdup_printf (is_for_server (item)
                              ? _ ("%s needs a server named %s, which you have not added.")
                              : _ ("%s needs an account named %s, which you have not added."),
                          tool, name);
}

static char *
word_login (SbJson item)
{
  g_autofree char *name = sb_json_get_string (item, "name");

  return g_strdup_printf (is_for_server (item) ? _ ("You need to sign in to the server %s again.")
                                               : _ ("You need to sign in to the account %s again."),
                          name);
}

static char *
word_rehearsal (SbJson item)
{
  g_autofree char *tool = name_tool (item, "name");
  gulong total = 0;
  SbJson count;

  for (SbJsonIter iter = sb_json_iter (sb_json_get (item, "counts"));
       sb_json_next (&iter, NULL, &count);)
    total += sb_json_to_int (count, 0);

  if (total == 0)
    return g_strdup_printf (_ ("%s has rehearsed a change to what it stores."), tool);
  return g_strdup_printf (ngettext ("%s has rehearsed %lu change to your files.",
                                    "%s has rehearsed %lu changes to your files.", total),
                          tool, total);
}

char *
sb_word_waiting (SbJson item)
{
  static const struct
  {
    const char *kind;
    char *(*word) (SbJson item);
  } kinds[] = {
    { "approval", word_approval }, { "question", sb_word_question }, { "settings", word_settings },
    { "account", word_account },   { "login", word_login },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (sb_waiting_is (item, kinds[i].kind))
      return kinds[i].word (item);

  return word_rehearsal (item);
}

char *
sb_word_waiting_count (gsize count)
{
  return g_strdup_printf (ngettext ("%zu thing waits for you", "%zu things wait for you", count),
                          count);
}

SbRemedy
sb_waiting_get_remedy (SbJson item)
{
  if (sb_waiting_is (item, "approval"))
    return (SbRemedy){ _ ("Review…"), "app.approve", "name", TRUE };
  if (sb_waiting_is (item, "question") && !sb_waiting_is_cut_off (item))
    return (SbRemedy){ _ ("Answer…"), "app.answer", "taskId", TRUE };
  if (sb_waiting_is (item, "settings"))
    return (SbRemedy){ _ ("Enter…"), "app.enter-settings", "name", TRUE };
  if (sb_waiting_is (item, "account"))
    return (SbRemedy){ _ ("Add…"), is_for_server (item) ? "app.add-server" : "app.add-account",
                       "name", TRUE };
  if (sb_waiting_is (item, "login"))
    return (SbRemedy){ _ ("Sign In…"),
                       is_for_server (item) ? "app.renew-server" : "app.renew-account", "name" };

  return (SbRemedy){ _ ("Review"), "app.show-task", "taskId" };
}
