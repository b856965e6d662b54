#include "bench/callgrind.h"

#include "bench/base/files.h"
#include "bench/base/program.h"
#include "bench/report/csv.h"
#include "bench/study/built_in.h"
#include "bench/sweep/instructions.h"

List callgrind_repeat_command(Arena *arena, const List *arguments)
{
    const char *folder = program_temporary_folder(arena);
    const char *csv_path = arena_format(arena, "%s/results.csv", folder);
    List command = instructions_callgrind_command(arena, folder);
    list_append(arena, &command, built_in_program(arena));
    list_append_all(arena, &command, arguments);
    list_append(arena, &command, "--format=csv");
    list_append(arena, &command, "--rounds=1");

    program_progress("there is no hardware counter, so callgrind counts the instructions");
    int status = files_write_output_of(arena, &command, csv_path);
    if (status == PROGRAM_NOT_FOUND) {
        program_fail("--instructions needs valgrind here, as the machine has no hardware counter");
    }
    if (status != 0 && status != EXIT_INTERRUPTED) {
        program_fail("the sweep failed under callgrind");
    }
    return csv_read(arena, csv_path);
}

void callgrind_add_counts(const Sweep *sweep, const List *rows)
{
    list_for_each (const Curve, curve, &sweep->curves) {
        for (int size = 0; size < sweep->size_count; size++) {
            CsvRow wanted = csv_describe(sweep, curve, size, METRIC_INSTRUCTIONS);
            const CsvRow *row = csv_find(rows, &wanted);
            if (row != NULL) {
                curve->measurements[size].has[METRIC_INSTRUCTIONS] = true;
                curve->measurements[size].metrics[METRIC_INSTRUCTIONS] = row->estimate;
            }
        }
    }
}
