#include "bench/report/provenance.h"

#include "engine/base/text_buffer.h"
#include "frontend/shell_word.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#ifdef NDEBUG
static const char BUILD[] = "release";
#else
static const char BUILD[] = "with assertions, so its times mean little";
#endif

static const char *read_processor_name(Arena *arena)
{
    char name[256] = "unknown processor";
    FILE *file = fopen("/proc/cpuinfo", "r");
    if (file != NULL) {
        char line[BUFSIZ];
        bool is_found = false;
        while (!is_found && fgets(line, sizeof(line), file) != NULL) {
            is_found = sscanf(line, "model name : %255[^\n]", name) == 1;
        }
        fclose(file);
    }
    return arena_copy_string(arena, name);
}

static const char *describe_machine(Arena *arena)
{
    struct utsname system;
    uname(&system);
    double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return arena_format(arena, "%s, %ld cores, %.0f GiB, %s %s", read_processor_name(arena),
                        sysconf(_SC_NPROCESSORS_ONLN), memory / (1 << 30), system.sysname,
                        system.release);
}

static const char *describe_command(Arena *arena, const List *arguments)
{
    TextBuffer command = text_buffer(arena);
    text_buffer_append(&command, "execlab-bench");
    list_for_each (const char, word, arguments) {
        text_buffer_format(&command, " %s", shell_word(arena, word));
    }
    return command.data;
}

static void add_peer_versions(Arena *arena, const SweepOptions *options, List *facts)
{
    list_for_each (const Peer, peer, &options->peers) {
        const char *name =
            peer->name != NULL ? arena_format(arena, "PostgreSQL of %s", peer->name) : "PostgreSQL";
        const char *version = peer->version != NULL ? peer->version : "not known";
        list_append(arena, facts, definition_create(arena, name, version, NULL));
    }
}

List provenance_describe(Arena *arena, const SweepOptions *options, const List *arguments)
{
    char date[sizeof("YYYY-MM-DD")];
    time_t now = time(NULL);
    strftime(date, sizeof(date), "%Y-%m-%d", gmtime(&now));

    const char *facts[][2] = {
        {"Command", describe_command(arena, arguments)},
        {"Seed", arena_format(arena, "%" PRIu64, options->seed)},
        {"Version", execlab_version()},
        {"Commit", EXECLAB_COMMIT[0] != '\0' ? EXECLAB_COMMIT : "not known"},
        {"Build", BUILD},
        {"Machine", describe_machine(arena)},
        {"Date", arena_copy_string(arena, date)},
    };
    List list = {0};
    for (int i = 0; i < ARRAY_LENGTH(facts); i++) {
        list_append(arena, &list, definition_create(arena, facts[i][0], facts[i][1], NULL));
    }
    add_peer_versions(arena, options, &list);
    return list;
}
