/* SPDX-License-Identifier: MIT */

/* A file has a prefix before each function that came after Excel 2007 and before each parameter of
 * LET and LAMBDA, functions for the operators # and @, and [#This Row] for a table's @. */

#include "base/error.h"
#include "document/table/formula-text.h"

/* Excel's. */
#define MAX_CHARACTERS 8192
#define MAX_STRING_CHARACTERS 255
#define MAX_DEPTH 65

#define THIS_ROW "[#This Row]"

/* The lists have a space on both sides of each name. */
static const char newer_functions[] =
    " ACOT ACOTH AGGREGATE ANCHORARRAY ARABIC ARRAYTOTEXT BASE BETA.DIST BETA.INV BINOM.DIST"
    " BINOM.DIST.RANGE BINOM.INV BITAND BITLSHIFT BITOR BITRSHIFT BITXOR BYCOL BYROW CEILING.MATH"
    " CEILING.PRECISE CHISQ.DIST CHISQ.DIST.RT CHISQ.INV CHISQ.INV.RT CHISQ.TEST CHOOSECOLS"
    " CHOOSEROWS COMBINA CONCAT CONFIDENCE.NORM CONFIDENCE.T COT COTH COVARIANCE.P COVARIANCE.S CSC"
    " CSCH DAYS DECIMAL DROP ENCODEURL ERF.PRECISE ERFC.PRECISE EXPAND EXPON.DIST F.DIST F.DIST.RT"
    " F.INV F.INV.RT F.TEST FIELDVALUE FILTERXML FLOOR.MATH FLOOR.PRECISE FORECAST.ETS"
    " FORECAST.ETS.CONFINT FORECAST.ETS.SEASONALITY FORECAST.ETS.STAT FORECAST.LINEAR FORMULATEXT"
    " GAMMA GAMMA.DIST GAMMA.INV GAMMALN.PRECISE GAUSS GROUPBY HSTACK HYPGEOM.DIST IFNA IFS IMAGE"
    " IMCOSH IMCOT IMCSC IMCSCH IMSEC IMSECH IMSINH IMTAN ISFORMULA ISOMITTED ISOWEEKNUM LAMBDA LET"
    " LOGNORM.DIST LOGNORM.INV MAKEARRAY MAP MAXIFS MINIFS MODE.MULT MODE.SNGL MUNIT NEGBINOM.DIST"
    " NORM.DIST NORM.INV NORM.S.DIST NORM.S.INV NUMBERVALUE PDURATION PERCENTILE.EXC PERCENTILE.INC"
    " PERCENTOF PERCENTRANK.EXC PERCENTRANK.INC PERMUTATIONA PHI PIVOTBY POISSON.DIST QUARTILE.EXC"
    " QUARTILE.INC RANDARRAY RANK.AVG RANK.EQ REDUCE REGEXEXTRACT REGEXREPLACE REGEXTEST RRI SCAN"
    " SEC SECH SEQUENCE SHEET SHEETS SINGLE SKEW.P SORTBY STDEV.P STDEV.S STOCKHISTORY SWITCH T.DIST"
    " T.DIST.2T T.DIST.RT T.INV T.INV.2T T.TEST TAKE TEXTAFTER TEXTBEFORE TEXTJOIN TEXTSPLIT TOCOL"
    " TOROW TRIMRANGE UNICHAR UNICODE UNIQUE VALUETOTEXT VAR.P VAR.S VSTACK WEBSERVICE WEIBULL.DIST"
    " WRAPCOLS WRAPROWS XLOOKUP XMATCH XOR Z.TEST ";
static const char sheet_functions[] = " FILTER SORT ";

/* Excel takes a call with too few or too many arguments for damage. These are the usual ones. */
static const struct
{
  guint least, most;
  const char *names;
} arities[] = {
  { 0, 0, " FALSE NA NOW PI RAND TODAY TRUE " },
  { 1, 1,
    " ABS DAY INT ISBLANK ISERROR ISNUMBER ISTEXT LEN LOWER MONTH NOT SQRT TRIM UPPER VALUE"
    " YEAR " },
  { 1, 2, " INDIRECT LEFT RIGHT WEEKDAY " },
  { 1, 255,
    " AND AVERAGE CONCAT CONCATENATE COUNT COUNTA MAX MEDIAN MIN OR PRODUCT SUM"
    " SUMPRODUCT " },
  { 2, 2,
    " COUNTIF EDATE EOMONTH IFERROR IFNA LARGE MOD POWER ROUND ROUNDDOWN ROUNDUP SMALL"
    " TEXT " },
  { 2, 3, " AVERAGEIF FIND IF MATCH SEARCH SUMIF " },
  { 2, 4, " INDEX " },
  { 2, 255, " CHOOSE COUNTIFS IFS SUBTOTAL " },
  { 3, 3, " DATE MID TIME " },
  { 3, 4, " HLOOKUP SUBSTITUTE VLOOKUP " },
  { 3, 6, " XLOOKUP " },
  { 3, 255, " AVERAGEIFS LET MAXIFS MINIFS SUMIFS TEXTJOIN " },
};

typedef struct
{
  char closer;
  char function[32]; /* in capitals, or empty for a bracket */
  guint n_commas, n_outer_parameters;
  gboolean is_single; /* it follows an @ */
} Group;

typedef struct
{
  GString *out;
  GPtrArray *parameters; /* those in scope, in lower case */
  Group groups[MAX_DEPTH + 1];
  guint depth;

  /* The last character of the last sign or opening, or 0 after an operand. */
  char last;
  gboolean may_intersect; /* the last operand may be a range, and a space has followed it */
  gboolean was_range;
} Speller;

static gboolean
is_listed (const char *list, const char *name)
{
  g_autofree char *word = g_strdup_printf (" %s ", name);

  return strstr (list, word) != NULL;
}

static gboolean
refuse (GError **error, const char *problem)
{
  return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS, "The formula %s.", problem);
}

static gboolean
refuse_lexeme (const SbLexeme *lexeme, GError **error)
{
  return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                  "The formula has %.*s where Excel does not take it. Text goes in double quotes, "
                  "and a sheet's name with spaces in single ones.",
                  (int) (lexeme->end - lexeme->start), lexeme->start);
}

static void
append_lexeme (GString *out, const SbLexeme *lexeme)
{
  g_string_append_len (out, lexeme->start, lexeme->end - lexeme->start);
}

static gboolean
open_group (Speller *self, char closer, const char *function, GError **error)
{
  Group *group;

  if (self->depth == MAX_DEPTH)
    return refuse (error, "is nested more deeply than Excel allows. Split it over several cells");

  group = &self->groups[++self->depth];
  *group = (Group){ closer, "", 0, self->parameters->len, self->last == '@' };
  g_strlcpy (group->function, function, sizeof group->function);
  self->last = '(';
  return TRUE;
}

static gboolean
check_arity (const char *function, guint count, GError **error)
{
  for (gsize i = 0; i < G_N_ELEMENTS (arities); i++)
    if ((count < arities[i].least || count > arities[i].most) &&
        is_listed (arities[i].names, function))
      return sb_fail (error, SB_ERROR_INVALID_ARGUMENTS,
                      "The formula gives %s too %s arguments: it takes at %s %u.", function,
                      count < arities[i].least ? "few" : "many",
                      count < arities[i].least ? "least" : "most",
                      count < arities[i].least ? arities[i].least : arities[i].most);

  return TRUE;
}

static gboolean
close_group (Speller *self, char closer, GError **error)
{
  const Group *group = &self->groups[self->depth];

  if (closer != group->closer)
    return refuse (error, "closes a bracket that it has not opened");
  if (!check_arity (group->function, group->n_commas + (self->last != '('), error))
    return FALSE;

  if (group->is_single)
    g_string_append_c (self->out, ')');
  g_ptr_array_set_size (self->parameters, (int) group->n_outer_parameters);
  self->depth--;
  self->last = 0;
  self->was_range = TRUE;
  return TRUE;
}

static gboolean
is_sign_allowed (const Speller *self, char sign)
{
  const Group *group = &self->groups[self->depth];
  gboolean is_left_out = group->function[0] != '\0' && (self->last == '(' || self->last == ',');

  if (group->closer == '}')
    return strchr (self->last == 0 ? ",;}" : "+-", sign) != NULL;
  if (self->last == '@')
    return sign == '(';
  if (self->last != 0)
    return strchr (is_left_out ? "+-({@,)" : "+-({@", sign) != NULL;
  if (sign == '(') /* LAMBDA(x,x)(1) */
    return self->may_intersect || g_str_has_suffix (self->out->str, ")");
  return strchr (self->depth > 0 ? "+-*/^&=<>%:),}" : "+-*/^&=<>%:)}", sign) != NULL;
}

static gboolean
spell_sign (Speller *self, const SbLexeme *lexeme, GError **error)
{
  char sign = *lexeme->body;

  if (sign == ';' && self->groups[self->depth].closer != '}')
    return refuse (error, "has a semicolon. Write it as English Excel does, with commas between "
                          "arguments and a decimal point");
  if (lexeme->body > lexeme->start || !is_sign_allowed (self, sign))
    return refuse_lexeme (lexeme, error);

  if (sign == '@')
    g_string_append (self->out, "_xlfn.SINGLE(");
  else
    append_lexeme (self->out, lexeme);
  if (sign == '(' || sign == '{')
    return open_group (self, sign == '(' ? ')' : '}', "", error);
  if (sign == ')' || sign == '}')
    return close_group (self, sign, error);

  self->groups[self->depth].n_commas += sign == ',';
  self->last = (char) (sign == '%' ? 0 : sign);
  return TRUE;
}

static gboolean
declares_parameter (const Speller *self, const SbLexeme *lexeme)
{
  const Group *group = &self->groups[self->depth];

  return (self->last == '(' || self->last == ',') &&
         lexeme->end[strspn (lexeme->end, " \r\n")] == ',' &&
         (g_str_equal (group->function, "LAMBDA") ||
          (g_str_equal (group->function, "LET") && group->n_commas % 2 == 0));
}

/* Returns: whether it is a parameter. */
static gboolean
spell_parameter (Speller *self, const SbLexeme *lexeme, const char *name)
{
  g_autofree char *key = g_utf8_strdown (name, -1);

  if (lexeme->body > lexeme->start || g_str_has_prefix (key, "_xlpm."))
    return FALSE;
  if (lexeme->kind == SB_LEXEME_NAME && declares_parameter (self, lexeme))
    g_ptr_array_add (self->parameters, g_strdup (key));
  if (!g_ptr_array_find_with_equal_func (self->parameters, key, g_str_equal, NULL))
    return FALSE;

  append_lexeme (g_string_append (self->out, "_xlpm."), lexeme);
  return TRUE;
}

static const char *
skip_prefixes (const char *name)
{
  while (g_ascii_strncasecmp (name, "_xlfn.", 6) == 0 ||
         g_ascii_strncasecmp (name, "_xlws.", 6) == 0 ||
         g_ascii_strncasecmp (name, "_xlpm.", 6) == 0)
    name += 6;
  return name;
}

static gboolean
spell_function (Speller *self, const SbLexeme *lexeme, GError **error)
{
  g_autofree char *name = sb_lexeme_dup_name (lexeme);
  g_autofree char *upper = g_ascii_strup (skip_prefixes (name), -1);

  if (spell_parameter (self, lexeme, name))
    return open_group (self, ')', "_xlpm", error);

  if (lexeme->body > lexeme->start || *name == '_')
    append_lexeme (self->out, lexeme);
  else
    g_string_append_printf (self->out, "%s%s(",
                            is_listed (sheet_functions, upper)   ? "_xlfn._xlws."
                            : is_listed (newer_functions, upper) ? "_xlfn."
                                                                 : "",
                            upper);
  return open_group (self, ')', upper, error);
}

static gboolean
spell_columns (Speller *self, const SbLexeme *lexeme, GError **error)
{
  const char *open = strchr (lexeme->body, '['), *inner = open + 2;
  int length = (int) (lexeme->end - 1 - inner);

  if (open == lexeme->body)
    return refuse (error, "names a column without its table. Write it as Sales[@Amount]");

  g_string_append_len (self->out, lexeme->start, open - lexeme->start);
  if (open[1] != '@')
    g_string_append_len (self->out, open, lexeme->end - open);
  else if (length == 0)
    g_string_append (self->out, THIS_ROW);
  else
    g_string_append_printf (
        self->out, *inner == '[' ? "[" THIS_ROW ",%.*s]" : "[" THIS_ROW ",[%.*s]]", length, inner);
  return TRUE;
}

static gboolean
spell_constant (Speller *self, const SbLexeme *lexeme, GError **error)
{
  glong length = g_utf8_strlen (lexeme->start, lexeme->end - lexeme->start) - 2;

  for (const char *p = lexeme->start + 1; p < lexeme->end - 1; p++)
    if (*p == '"' && p++ != NULL)
      length--;
  if (length > MAX_STRING_CHARACTERS)
    return refuse (error, "has text of over 255 characters. Join shorter pieces with &");
  if (lexeme->body > lexeme->start && *lexeme->body != '#')
    return refuse_lexeme (lexeme, error);

  append_lexeme (self->out, lexeme);
  return TRUE;
}

static gboolean
spell_place (Speller *self, SbLexeme *lexeme, GError **error)
{
  g_autofree char *name = sb_lexeme_dup_name (lexeme);
  gboolean is_spill = *lexeme->end == '#';

  if (lexeme->kind == SB_LEXEME_REFERENCE && declares_parameter (self, lexeme))
    return refuse (error, "gives a parameter a name that is a cell's address. Choose another");
  if (self->groups[self->depth].closer == '}' && g_ascii_strcasecmp (name, "TRUE") != 0 &&
      g_ascii_strcasecmp (name, "FALSE") != 0)
    return refuse (error, "has more than constants between { and }");

  g_string_append (self->out, is_spill ? "_xlfn.ANCHORARRAY(" : "");
  if (lexeme->kind != SB_LEXEME_NAME || !spell_parameter (self, lexeme, name))
    append_lexeme (self->out, lexeme);
  g_string_append (self->out, is_spill ? ")" : "");
  lexeme->end += is_spill;
  return TRUE;
}

static gboolean
spell_operand (Speller *self, SbLexeme *lexeme, GError **error)
{
  gboolean is_constant = lexeme->kind == SB_LEXEME_CONSTANT;

  if (self->last == 0 && (is_constant || !self->may_intersect))
    return refuse_lexeme (lexeme, error);
  if (lexeme->kind == SB_LEXEME_FUNCTION)
    return spell_function (self, lexeme, error);
  if (!(is_constant                         ? spell_constant (self, lexeme, error)
        : lexeme->kind == SB_LEXEME_COLUMNS ? spell_columns (self, lexeme, error)
                                            : spell_place (self, lexeme, error)))
    return FALSE;

  g_string_append (self->out, self->last == '@' ? ")" : "");
  self->last = 0;
  self->was_range = !is_constant;
  return TRUE;
}

static gboolean
spell_lexeme (Speller *self, SbLexeme *lexeme, GError **error)
{
  gboolean is_space = lexeme->kind == SB_LEXEME_SPACE && lexeme->body == lexeme->start;
  gboolean ok = TRUE;

  if (lexeme->kind == SB_LEXEME_UNCLOSED)
    return refuse (error, "has a quote or a [ that is not closed");

  if (is_space)
    append_lexeme (self->out, lexeme);
  else if (lexeme->kind == SB_LEXEME_SIGN || lexeme->kind == SB_LEXEME_SPACE)
    ok = spell_sign (self, lexeme, error);
  else
    ok = spell_operand (self, lexeme, error);
  self->may_intersect = is_space && self->was_range;
  return ok;
}

static gboolean
check_characters (const char *text, GError **error)
{
  if (*text == '\0')
    return refuse (error, "is empty. To clear a cell, give null");
  if (g_utf8_strlen (text, -1) > MAX_CHARACTERS)
    return refuse (error, "has over 8,192 characters. Split it over several cells");
  return !g_regex_match_simple ("[\\x01-\\x08\\x0b\\x0c\\x0e-\\x1f\\x{fffe}\\x{ffff}]", text, 0,
                                0) ||
         refuse (error, "has a control character. Use CHAR() for it");
}

char *
sb_formula_to_stored (const char *typed, GError **error)
{
  g_autofree char *whole = g_strstrip (g_strdup (typed));
  const char *text = g_strchug (whole + (*whole == '='));
  g_autoptr (GString) out = g_string_new (NULL);
  g_autoptr (GPtrArray) parameters = g_ptr_array_new_with_free_func (g_free);
  Speller self = { out, parameters, .last = '=' };
  gboolean ok = check_characters (text, error);

  for (SbLexeme lexeme = { .end = text }; ok && sb_formula_next (&lexeme);)
    ok = spell_lexeme (&self, &lexeme, error);
  if (ok && self.depth > 0)
    ok = refuse (error, "has a bracket that is not closed");
  if (ok && self.last != 0)
    ok = refuse (error, "ends in an operator");

  return ok ? g_string_free (g_steal_pointer (&out), FALSE) : NULL;
}

/* Writes ANCHORARRAY(B2) as B2#, and SINGLE(B2) as @B2, if @lexeme starts one of them. */
static gboolean
type_operator (GString *out, SbLexeme *lexeme)
{
  gboolean is_spill = g_str_has_prefix (lexeme->start, "_xlfn.ANCHORARRAY(");
  SbLexeme operand = *lexeme;

  if ((!is_spill && !g_str_has_prefix (lexeme->start, "_xlfn.SINGLE(")) ||
      !sb_formula_next (&operand) || *operand.end != ')' || *operand.start == '_' ||
      (operand.kind != SB_LEXEME_REFERENCE && operand.kind != SB_LEXEME_NAME))
    return FALSE;

  g_string_append_printf (out, is_spill ? "%.*s#" : "@%.*s", (int) (operand.end - operand.start),
                          operand.start);
  lexeme->end = operand.end + 1;
  return TRUE;
}

static void
type_columns (GString *out, const SbLexeme *lexeme)
{
  const char *open = strchr (lexeme->body, '[');
  const char *inner = g_str_has_prefix (open, "[" THIS_ROW ",[") ? strchr (open, ',') + 1 : NULL;
  gboolean is_plain =
      inner != NULL &&
      inner + 1 + strcspn (inner + 1, " ,:.[]#'\"{}$^&*+=-<>/()@") == lexeme->end - 2;

  if (inner == NULL)
    append_lexeme (out, lexeme);
  else
    g_string_append_printf (out, "%.*s[@%.*s]", (int) (open - lexeme->start), lexeme->start,
                            (int) (lexeme->end - 1 - inner) - 2 * is_plain, inner + is_plain);
}

char *
sb_formula_to_typed (const char *stored)
{
  GString *out = g_string_new (NULL);

  for (SbLexeme lexeme = { .end = stored }; sb_formula_next (&lexeme);)
    if (lexeme.kind == SB_LEXEME_COLUMNS)
      type_columns (out, &lexeme);
    else if (!type_operator (out, &lexeme))
      {
        if (lexeme.body == lexeme.start)
          lexeme.start = skip_prefixes (lexeme.start);
        append_lexeme (out, &lexeme);
      }

  return g_string_free (out, FALSE);
}

char *
sb_formula_qualify (const char *typed, const char *table)
{
  GString *out = g_string_new (NULL);

  for (SbLexeme lexeme = { .end = typed }; sb_formula_next (&lexeme);)
    append_lexeme (g_string_append (
                       out, lexeme.kind == SB_LEXEME_COLUMNS && *lexeme.start == '[' ? table : ""),
                   &lexeme);

  return g_string_free (out, FALSE);
}
