#include "bench/second_run.h"

#include "bench/base/io.h"
#include "bench/base/tool.h"
#include "bench/report/csv.h"
#include "bench/study/built_in.h"
#include "bench/sweep/instructions.h"
#include "bench/sweep/profile.h"

List second_run_start(Arena *arena, const Request *request)
{
    const char *folder = tool_temporary_folder(arena);
    const char *csv_path = arena_format(arena, "%s/results.csv", folder);
    List command = instructions_callgrind_command(arena, folder);
    list_append(arena, &command, built_in_program(arena));
    list_append_all(arena, &command, &request->words);
    list_append(arena, &command, "--format=csv");
    list_append(arena, &command, "--rounds=1");

    tool_progress("counting instructions under callgrind");
    int status = io_write_output_of(arena, &command, csv_path);
    if (status == PROGRAM_NOT_FOUND && request->sweep.counts_instructions) {
        tool_warn("there will be no profiles, because valgrind is not installed");
        return (List){0};
    }
    if (status == PROGRAM_NOT_FOUND) {
        tool_fail("--instructions needs valgrind here, as no hardware counter can serve");
    }
    if (status != 0 && status != EXIT_INTERRUPTED) {
        tool_fail("the sweep failed under callgrind");
    }
    return csv_read(arena, csv_path);
}

/* The hardware's count is of more rounds, so it stands where there is one. */
void second_run_add_counts(const Sweep *sweep, const List *rows)
{
    list_for_each (const Point, point, &sweep->points) {
        Measurement *measurement = point->measurement;
        CsvRow wanted = csv_describe(sweep, point->curve, point->size, METRIC_INSTRUCTIONS);
        const CsvRow *row = csv_find(rows, &wanted);
        if (row == NULL) {
            continue;
        }
        measurement->profile = profile_read(point);
        if (!measurement->has[METRIC_INSTRUCTIONS]) {
            measurement->has[METRIC_INSTRUCTIONS] = true;
            measurement->metrics[METRIC_INSTRUCTIONS] = row->estimate;
        }
    }
}
