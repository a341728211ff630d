/* SPDX-License-Identifier: MIT */

/* The two languages differ in names, and have the same few structures. An element that is not known
 * is read as a row of its children, so no text is lost. */

#include "document/office/equation.h"

#include "document/model/tree.h"
#include "document/office/symbols.h"

typedef struct Line Line;
typedef void Writer (Line *line, const SbNode *node);

struct Line
{
  Writer *write;
  GString *text;
  gboolean ends_in_operand; /* of a fraction, script or root, which the next letter must not join */
};

static gboolean
is_word_character (gunichar character)
{
  return g_unichar_isalnum (character) || g_unichar_ismark (character);
}

static void
add (Line *line, const char *text)
{
  if (*text == '\0')
    return;

  if (line->ends_in_operand && (is_word_character (g_utf8_get_char (text)) || *text == '('))
    g_string_append_c (line->text, ' ');
  line->ends_in_operand = FALSE;
  g_string_append (line->text, text);
}

/* So that 2 and 3/4 do not become 23/4. */
static void
keep_apart (Line *line)
{
  const GString *text = line->text;
  gunichar last = text->len > 0 ? g_utf8_get_char (g_utf8_prev_char (text->str + text->len)) : ' ';

  line->ends_in_operand |= is_word_character (last) || last == ')';
}

static char *
render_with (Line *line, const SbNode *node)
{
  line->text = g_string_new (NULL);
  if (node != NULL)
    line->write (line, node);
  return g_strstrip (g_string_free (g_steal_pointer (&line->text), FALSE));
}

static char *
render (const Line *line, const SbNode *node)
{
  return render_with (&(Line){ line->write }, node);
}

static void
write_children (Line *line, const SbNode *node)
{
  for (node = sb_node_first_element (node); node != NULL; node = node->next)
    if (node->text == NULL)
      line->write (line, node);
}

/* Whether it is one character, one number, or all within one pair of brackets. */
static gboolean
is_atom (const char *text)
{
  gsize depth = 0;
  const char *p = text;

  if (*text == '\0' || *g_utf8_next_char (text) == '\0' ||
      text[strspn (text, "0123456789.")] == '\0')
    return TRUE;

  do
    depth += (*p == '(') - (*p == ')' && depth > 0);
  while (*++p != '\0' && depth > 0);

  return *text == '(' && *p == '\0';
}

static void
add_operand (Line *line, const char *sign, const char *text)
{
  g_string_append_printf (line->text, is_atom (text) ? "%s%s" : "%s(%s)", sign, text);
  line->ends_in_operand = TRUE;
}

static void
write_script (Line *line, const char *sign, const SbNode *node)
{
  g_autofree char *text = render (line, node);

  /* Degrees and primes are raised by themselves. */
  if (*sign == '^' && g_strv_contains ((const char *[]){ "∘", "°", "'", "′", "″", NULL }, text))
    g_string_append (line->text, g_str_equal (text, "∘") ? "°" : text);
  else if (*text != '\0')
    add_operand (line, sign, text);
}

static void
write_scripts (Line *line, const SbNode *base, const SbNode *below, const SbNode *above)
{
  Line inner = { line->write };
  g_autofree char *text = render_with (&inner, base);

  /* A script is drawn at the base's last character. Authors count on that, and make all of "5×10"
   * the base. So only a base that has parts on other lines gets brackets. */
  gboolean is_tall = inner.ends_in_operand && strpbrk (text, "/^") != NULL;

  add (line, is_tall ? "(" : "");
  add (line, text);
  add (line, is_tall ? ")" : "");
  write_script (line, "_", below);
  write_script (line, "^", above);
}

/* Without a bar it is a binomial coefficient, or two lines. */
static void
write_fraction (Line *line, const SbNode *above, const SbNode *below, gboolean has_bar)
{
  g_autofree char *numerator = render (line, above);
  g_autofree char *denominator = render (line, below);

  keep_apart (line);
  add_operand (line, line->ends_in_operand ? " " : "", numerator);
  add_operand (line, has_bar ? "/" : "¦", denominator);
}

static void
write_root (Line *line, const SbNode *base, const SbNode *degree)
{
  g_autofree char *text = render (line, base);
  g_autofree char *index = render (line, degree);

  if (*index == '\0' || g_str_equal (index, "2"))
    add_operand (line, "√", text);
  else if (g_str_equal (index, "3"))
    add_operand (line, "∛", text);
  else
    {
      keep_apart (line);
      add (line, "root");
      g_string_append_printf (line->text, "(%s, %s)", index, text);
    }
}

/* @mark combines with the character before it. */
static void
write_accent (Line *line, const SbNode *base, const char *mark)
{
  g_autofree char *text = render (line, base);

  add (line, is_atom (text) ? "" : "(");
  add (line, text);
  g_string_append (g_string_append (line->text, is_atom (text) ? "" : ")"), mark);
}

/* Writes the children called @name, or all if that is NULL. */
static void
write_list (Line *line, const SbNode *parent, const char *name, const char *separator)
{
  const char *before = "";

  for (const SbNode *node = parent->first; node != NULL; node = node->next)
    if (name != NULL ? sb_node_is (node, name) : node->text == NULL)
      {
        add (line, before);
        line->write (line, node);
        before = separator;
      }
}

static void
write_brackets (Line *line, const SbNode *parent, const char *name, const char *const signs[3])
{
  add (line, signs[0] != NULL ? signs[0] : "(");
  write_list (line, parent, name, signs[1]);
  add (line, signs[2] != NULL ? signs[2] : ")");
}

static void
write_own_text (Line *line, const SbNode *node)
{
  for (const SbNode *piece = node->first; piece != NULL; piece = piece->next)
    if (piece->text != NULL)
      add (line, piece->text);
}

static const char *
or_else (const char *text, const char *fallback)
{
  return text != NULL ? text : fallback;
}

static void
write_word_symbol (Line *line, const SbNode *node)
{
  gunichar character =
      sb_symbol_to_unicode (sb_symbol_font_find (sb_node_get (node, "font")),
                            g_ascii_strtoull (or_else (sb_node_get (node, "char"), ""), NULL, 16));
  char text[8] = "";

  g_unichar_to_utf8 (g_unichar_validate (character) ? character : SB_SYMBOL_UNKNOWN, text);
  add (line, text);
}

/* A sum, an integral or the like. */
static void
write_operator (Line *line, const SbNode *node)
{
  add (line, or_else (sb_node_get_value (sb_node_child (node, "naryPr"), "chr"), "∫"));
  write_script (line, "_", sb_node_child (node, "sub"));
  write_script (line, "^", sb_node_child (node, "sup"));
  add (line, " ");
  write_children (line, sb_node_child (node, "e"));
}

static void
write_function (Line *line, const SbNode *node)
{
  g_autofree char *argument = render (line, sb_node_child (node, "e"));

  keep_apart (line);
  write_children (line, sb_node_child (node, "fName"));
  add_operand (line, *argument != '(' && is_atom (argument) ? " " : "", argument);
}

/* Returns FALSE unless @node puts something above, below or beside a base. */
static gboolean
write_omml_marks (Line *line, const SbNode *node)
{
  const SbNode *base = sb_node_child (node, "e"), *limit = sb_node_child (node, "lim");
  const SbNode *below = sb_node_child (node, "sub"), *above = sb_node_child (node, "sup");

  if (sb_node_is (node, "sSup") || sb_node_is (node, "sSub") || sb_node_is (node, "sSubSup"))
    write_scripts (line, base, below, above);
  else if (sb_node_is (node, "sPre"))
    {
      add (line, line->text->len > 0 ? " " : "");
      write_scripts (line, NULL, below, above);
      write_children (line, base);
    }
  else if (sb_node_is (node, "limLow"))
    write_scripts (line, base, limit, NULL);
  else if (sb_node_is (node, "limUpp"))
    write_scripts (line, base, NULL, limit);
  else if (sb_node_is (node, "acc"))
    write_accent (line, base,
                  or_else (sb_node_get_value (sb_node_child (node, "accPr"), "chr"), "\u0302"));
  else if (sb_node_is (node, "bar"))
    write_accent (line, base,
                  sb_node_has (sb_node_child (sb_node_child (node, "barPr"), "pos"), "val", "top")
                      ? "\u0305"
                      : "\u0332");
  else
    return FALSE;

  return TRUE;
}

static void
write_omml (Line *line, const SbNode *node)
{
  const SbNode *properties = sb_node_first_element (node);

  if (sb_node_is (node, "t"))
    write_own_text (line, node);
  else if (sb_node_is (node, "sym"))
    write_word_symbol (line, node);
  else if (sb_node_is (node, "f"))
    write_fraction (line, sb_node_child (node, "num"), sb_node_child (node, "den"),
                    !sb_node_has (sb_node_child (properties, "type"), "val", "noBar"));
  else if (sb_node_is (node, "rad"))
    write_root (line, sb_node_child (node, "e"), sb_node_child (node, "deg"));
  else if (sb_node_is (node, "nary"))
    write_operator (line, node);
  else if (sb_node_is (node, "func"))
    write_function (line, node);
  else if (sb_node_is (node, "d"))
    write_brackets (line, node, "e",
                    (const char *[]){ sb_node_get_value (properties, "begChr"),
                                      or_else (sb_node_get_value (properties, "sepChr"), "|"),
                                      sb_node_get_value (properties, "endChr") });
  else if (sb_node_is (node, "m") || sb_node_is (node, "eqArr"))
    write_list (line, node, sb_node_is (node, "m") ? "mr" : "e", "; ");
  else if (sb_node_is (node, "mr"))
    write_list (line, node, "e", ", ");
  else if (!sb_node_is (node, "del") && !sb_node_is (node, "moveFrom") &&
           !write_omml_marks (line, node))
    write_children (line, node);
}

static const SbNode *
get_next (const SbNode *node)
{
  do
    node = node != NULL ? node->next : NULL;
  while (node != NULL && node->text != NULL);

  return node;
}

/* After the base come pairs of a lower and an upper script: first those on its right. */
static void
write_many_scripts (Line *line, const SbNode *node)
{
  const SbNode *base = sb_node_first_element (node), *left = sb_node_child (node, "mprescripts");

  add (line, left != NULL && line->text->len > 0 ? " " : "");
  for (const SbNode *pair = get_next (left); pair != NULL; pair = get_next (get_next (pair)))
    write_scripts (line, NULL, pair, get_next (pair));
  write_scripts (line, base, NULL, NULL);
  for (const SbNode *pair = get_next (base);
       pair != NULL && pair != left && get_next (pair) != left; pair = get_next (get_next (pair)))
    write_scripts (line, NULL, pair, get_next (pair));
}

static void
write_token (Line *line, const SbNode *node)
{
  g_autofree char *text = sb_node_dup_text (node);
  gboolean is_word = !sb_node_is (node, "mo") && g_utf8_strlen (text, -1) > 1 && !is_atom (text);

  if (is_word)
    keep_apart (line);
  add (line, text);
  line->ends_in_operand |= is_word;
}

static void
write_mathml_accent (Line *line, const SbNode *base, const SbNode *accent)
{
  static const char *const marks[][2] = {
    { "^", "\u0302" }, { "~", "\u0303" }, { "¯", "\u0305" }, { "˙", "\u0307" }, { "→", "\u20d7" },
  };
  g_autofree char *text = render (line, accent);
  const char *mark = text;

  for (gsize i = 0; i < G_N_ELEMENTS (marks); i++)
    if (g_str_equal (text, marks[i][0]))
      mark = marks[i][1];
  write_accent (line, base, mark);
}

static void
write_mathml (Line *line, const SbNode *node)
{
  const SbNode *first = sb_node_first_element (node), *second = get_next (first);

  if (g_str_has_prefix (node->name, "annotation") || sb_node_is (node, "mphantom"))
    return;

  if (sb_node_has_own_text (node))
    write_token (line, node);
  else if (sb_node_is (node, "mfrac"))
    write_fraction (line, first, second, !sb_node_has (node, "linethickness", "0"));
  else if (sb_node_is (node, "mroot"))
    write_root (line, first, second);
  else if (sb_node_is (node, "msqrt"))
    write_root (line, &(SbNode){ "mrow", .first = node->first }, NULL);
  else if (sb_node_is (node, "mover") && sb_node_is_set (node, "accent"))
    write_mathml_accent (line, first, second);
  else if (sb_node_is (node, "msup") || sb_node_is (node, "mover"))
    write_scripts (line, first, NULL, second);
  else if (g_str_has_prefix (node->name, "msub") || g_str_has_prefix (node->name, "munder"))
    write_scripts (line, first, second, get_next (second));
  else if (sb_node_is (node, "mmultiscripts"))
    write_many_scripts (line, node);
  else if (sb_node_is (node, "mfenced"))
    write_brackets (
        line, node, NULL,
        (const char *[]){ sb_node_get (node, "open"), ",", sb_node_get (node, "close") });
  else if (sb_node_is (node, "mtable") || sb_node_is (node, "mtr"))
    write_list (line, node, NULL, sb_node_is (node, "mtr") ? ", " : "; ");
  else if (sb_node_is (node, "mspace"))
    add (line, " ");
  else
    write_children (line, node);
}

/* Unicode's invisible operators, such as the one between "sin" and its angle, become spaces. */
static char *
render_all (Writer *write, const SbNode *math)
{
  static GRegex *invisible;
  g_autofree char *text = render_with (&(Line){ write }, math);

  return g_regex_replace_literal (sb_regex_once (&invisible, " ?[\\x{2061}-\\x{2064}] ?"), text, -1,
                                  0, " ", 0, NULL);
}

char *
sb_equation_from_omml (const SbNode *math)
{
  return render_all (write_omml, math);
}

char *
sb_equation_from_mathml (const SbNode *math)
{
  return render_all (write_mathml, math);
}
