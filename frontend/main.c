/* main.c: the `execlab` program: opens the engine, then runs the REPL or the server. */
#include "frontend/options.h"
#include "frontend/shell_word.h"
#include "frontend/wire/server.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

/*
 * Every thread inherits this mask, so these signals arrive only through the descriptor, and the
 * program always gets to close the engine and remove a temporary database.
 */
static int redirect_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);

    struct sigaction on_hang_up;
    sigaction(SIGHUP, NULL, &on_hang_up);
    if (on_hang_up.sa_handler != SIG_IGN) { /* As it is under nohup. */
        sigaddset(&signals, SIGHUP);
    }
    pthread_sigmask(SIG_BLOCK, &signals, NULL);

    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    return signalfd(-1, &signals, SFD_CLOEXEC);
}

/* Text is always UTF-8. The locale only tells how wide a character is, and how to edit it. */
static void choose_locale(void)
{
    if (setlocale(LC_CTYPE, "") == NULL || MB_CUR_MAX == 1) {
        setlocale(LC_CTYPE, "C.UTF-8");
    }
}

static ExeclabEngine *open_engine(const Options *options)
{
    ExeclabReport *error = NULL;
    const char *const *settings = (const char *const *)options->settings.items;
    ExeclabEngine *engine = execlab_open(options->data_directory, settings, &error);
    if (engine == NULL) {
        print_report(stderr, VERBOSITY_DEFAULT, error, NULL);
        execlab_free_report(error);
    }
    return engine;
}

static int run_server(Arena *arena, const Options *options, int signals)
{
    Listener *listener = NULL;
    const char *failure = listener_open(arena, options->socket_directory, options->port, &listener);
    if (failure != NULL) {
        fprintf(stderr, "execlab: %s\n", failure);
        return EXIT_FAILURE;
    }
    ExeclabEngine *engine = open_engine(options);
    if (engine == NULL) {
        return EXIT_FAILURE;
    }

    printf("execlab %s is ready; Ctrl-C stops it. Connect with:\n", execlab_version());
    printf("  psql -h %s -p %d -U postgres\n", shell_word(arena, listener->directory),
           listener->port);
    fflush(stdout);

    server_run(engine, listener, signals);
    execlab_close(engine);
    return EXIT_SUCCESS;
}

static int run_repl(Arena *arena, const Options *options, int signals)
{
    choose_locale();
    ExeclabEngine *engine = open_engine(options);
    if (engine == NULL) {
        return EXIT_FAILURE;
    }
    int status = repl_run(arena, engine, &options->repl, signals);
    execlab_close(engine);
    return status;
}

int main(int argument_count, char **arguments)
{
    int signals = redirect_signals();
    if (signals < 0) {
        fprintf(stderr, "execlab: could not watch for signals: %s\n", strerror(errno));
        return EXIT_FAILURE;
    }

    Arena *arena = arena_create(NULL);
    Options options;
    int status;
    if (options_parse(arena, argument_count, arguments, &options, &status)) {
        status = (options.is_server ? run_server : run_repl)(arena, &options, signals);
    }
    arena_destroy(arena);
    close(signals);
    return status;
}
