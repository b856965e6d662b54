/* html.h: the report as one page that needs no other file. */
#pragma once

#include "bench/report/report.h"

#include <stdio.h>

/* Also draws the plots, which it leaves in the report's folder and copies into the page. */
void html_write(FILE *output, const Report *report);
