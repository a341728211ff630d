/* SPDX-License-Identifier: MIT */

/* A PDF's form. */

#pragma once

#include "document/pdf/drawing.h"
#include "document/pdf/file.h"

typedef enum
{
  SB_FIELD_TEXT,
  SB_FIELD_CHECKBOX,
  SB_FIELD_RADIO,
  SB_FIELD_CHOICE,
  SB_FIELD_BUTTON,
  SB_FIELD_SIGNATURE,
} SbFieldType;

/* The bits of /Ff. */
enum
{
  SB_FIELD_READ_ONLY = 1 << 0,
  SB_FIELD_MULTILINE = 1 << 12,
  SB_FIELD_PASSWORD = 1 << 13,
  SB_FIELD_IS_RADIO = 1 << 15,
  SB_FIELD_IS_BUTTON = 1 << 16,
  SB_FIELD_EDITABLE = 1 << 18,
  SB_FIELD_MULTIPLE = 1 << 21,
  SB_FIELD_COMB = 1 << 24,
};

typedef struct
{
  char *name;
  SbFieldType type;
  int flags;
  guint page;
  GArray *widgets;   /* qpdf_oh: the places where it is shown */
  GPtrArray *labels; /* its options, as the user sees them */
  GArray *values;    /* qpdf_oh: what the file stores for each of those */
  gboolean is_changed;
} SbField;

/* Returns: (element-type SbField): in the order of the pages. */
GPtrArray *sb_form_read (const SbPdf *pdf);

/* The dictionary that holds a widget's value. */
qpdf_oh sb_widget_get_field (qpdf_data q, qpdf_oh widget);

/* The name of the appearance that a checkbox or radio button has when it is on. */
qpdf_oh sb_widget_get_on_state (qpdf_data q, qpdf_oh widget);

/* The index of the option that is stored as @value, or -1. */
int sb_field_find_value (qpdf_data q, const SbField *field, const char *value);

/* Its text, or the labels of what is chosen. */
GStrv sb_field_get_texts (qpdf_data q, const SbField *field);

/* Gives an appearance to each of @fields that has changed or lacks one. */
gboolean sb_form_draw (qpdf_data q, GPtrArray *fields, SbDrawing *drawing, GError **error);
