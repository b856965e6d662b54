/* command_list.c: execlab-bench list. */
#include "bench/base/tool.h"
#include "bench/database/database.h"
#include "bench/study/built_in.h"
#include "bench/subcommands.h"
#include "frontend/script/psql_output.h"

static void list_study(const Study *study)
{
    printf("%s: %s\n  Experiments:\n", study->name, study->title);
    list_for_each (const Experiment, experiment, &study->experiments) {
        printf("    %-24s %s\n", experiment->name, experiment->title);
    }
    puts("  Variants, besides the presets:");
    list_for_each (const Variant, variant, &study->variants) {
        printf("    %-24s %s\n", variant->name,
               variant->description != NULL ? variant->description : "");
    }
    putchar('\n');
}

int command_list(Arena *arena, int argument_count, char **arguments)
{
    if (argument_count > 1) {
        tool_fail("list takes no argument such as \"%s\"", arguments[1]);
    }
    List studies = built_in_studies(arena);
    list_for_each (const Study, study, &studies) {
        list_study(study);
    }

    Link *link = database_connect(database_open_execlab(arena, &(List){0}, false));
    Result strategies;
    if (!link_query(link, "SELECT * FROM execlab_strategies", arena, &strategies)) {
        tool_fail("%s", link->message);
    }
    print_result(stdout, &(PrintStyle){.format = PRINT_ALIGNED}, "Strategies", &strategies);
    return 0;
}
