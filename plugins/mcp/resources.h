/* SPDX-License-Identifier: MIT */

/* Resources: the sandbox's files at sunaba:///PATH, and the guide at sunaba://guide/SECTION. */

#pragma once

#include "mcp/request.h"

char *sb_uri_of_path (const char *path);

void sb_handle_resources_list (SbRequest *request, SbJson params);
void sb_handle_resource_templates_list (SbRequest *request, SbJson params);
void sb_handle_resources_read (SbRequest *request, SbJson params);

/* Completes a path in the template. */
void sb_handle_complete (SbRequest *request, SbJson params);
