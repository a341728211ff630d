/* SPDX-License-Identifier: MIT */

/* A database in the file tree, as SQLite sees it.
 *
 * It is read through a descriptor, under a lock that the daemon holds. What SQLite writes stays in
 * memory until it syncs the file, and then goes to the daemon as one commit. So the file never has
 * half a transaction, however the worker ends. */

#pragma once

#include <sqlite3.h>

#include "worker/sqlite/pages.h"

/* The size of what sb_database_file_open() fills. */
extern const int sb_database_file_bytes;

/* @name is the one that SQLite gave to xOpen(). */
int sb_database_file_open (const char *name, sqlite3_file *file, int flags);

/* For xAccess(). Only a journal that another program or a crash has left is ever said to exist. */
int sb_database_file_find_journal (const char *name, int *exists);

/* Fills @into with that journal. */
int sb_database_file_load_journal (const char *name, SbPages *into);

/* SQLite's codes cannot say why the daemon refused. These give the last such refusal, with NULL
 * for none, and forget it. */
const char *sb_database_file_get_refusal (const char **code);
void sb_database_file_forget_refusal (void);
