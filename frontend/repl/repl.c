/* repl.c: runs the scripts on a thread of their own, while the first thread attends to signals. */
#include "frontend/repl/repl.h"

#include "frontend/thread.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum {
    NUDGE_MILLISECONDS = 20,
    EXIT_BY_SIGNAL = 128
};

/* Returns false if anything failed, which a person's mistakes do not count as. */
static bool run_actions(Repl *repl)
{
    list_for_each (const char, assignment, &repl->options->variables) {
        const char *equals = strchr(assignment, '=');
        const char *name = arena_copy_substring(repl->arena, assignment, equals - assignment);
        if (!script_set_variable(repl->script, name, equals + 1)) {
            return false;
        }
    }
    if (repl->is_interactive) {
        editor_run(repl);
        return true;
    }
    bool succeeded = repl->options->actions.count > 0 || script_run_file(repl->script, "-");
    list_for_each (const ReplAction, action, &repl->options->actions) {
        if (!script_has_stopped(repl->script)) {
            succeeded &= action->is_file ? script_run_file(repl->script, action->text)
                                         : script_run_text(repl->script, action->text, stdin);
        }
    }
    return succeeded;
}

static void *run_scripts(void *argument)
{
    Repl *repl = argument;
    repl->has_succeeded = run_actions(repl);
    eventfd_write(repl->finished, 1);
    return NULL;
}

/* Its only purpose is to make a blocked read or write return. */
static void on_nudge(UNUSED int signal_number)
{
}

/* SIGINT cancels what a person is doing. Otherwise a signal ends the program. */
static void take_signal(Repl *repl, int signals)
{
    struct signalfd_siginfo received;
    if (read(signals, &received, sizeof received) != sizeof received) {
        return;
    }
    script_interrupt(repl->script);
    if (received.ssi_signo == SIGINT && repl->is_interactive) {
        execlab_cancel(repl->connection);
    } else {
        atomic_store(&repl->ending_signal, (int)received.ssi_signo);
        execlab_terminate(repl->connection);
    }
}

static void watch_signals(Repl *repl, pthread_t worker, int signals)
{
    /* The line editor's handlers for these must run on its own thread. */
    sigset_t editors;
    sigemptyset(&editors);
    sigaddset(&editors, SIGWINCH);
    sigaddset(&editors, SIGTSTP);
    sigaddset(&editors, SIGCONT);
    pthread_sigmask(SIG_BLOCK, &editors, NULL);

    struct pollfd watches[] = {
        {.fd = repl->finished, .events = POLLIN},
        {.fd = signals, .events = POLLIN},
    };
    while (watches[0].revents == 0) {
        /* A nudge that comes just before the thread blocks is lost, so the last ones repeat. */
        bool is_ending = atomic_load(&repl->ending_signal) != 0;
        poll(watches, ARRAY_LENGTH(watches), is_ending ? NUDGE_MILLISECONDS : -1);
        if (watches[1].revents != 0) {
            take_signal(repl, signals);
        }
        if (watches[1].revents != 0 || is_ending) {
            pthread_kill(worker, SIGUSR1);
        }
    }
}

int repl_run(Arena *arena, ExeclabEngine *engine, const ReplOptions *options, int signals,
             ExeclabReport **error)
{
    Repl repl = {
        .arena = arena,
        .engine = engine,
        .connection = execlab_connect(engine, options->user, NULL, error),
        .options = options,
        .is_interactive = options->actions.count == 0 && isatty(STDIN_FILENO),
    };
    if (repl.connection == NULL) {
        return EXIT_FAILURE;
    }
    ScriptOptions script_options = {
        stdout, stderr, options->style, own_commands, own_commands_show_work, &repl};
    repl.script = script_create(arena, client_in_process(repl.connection), &script_options);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_nudge}, NULL);

    pthread_t worker;
    repl.finished = eventfd(0, EFD_CLOEXEC);
    if (repl.finished >= 0 && thread_start(&worker, run_scripts, &repl)) {
        watch_signals(&repl, worker, signals);
        pthread_join(worker, NULL);
        close(repl.finished);
    } else {
        perror("execlab: could not start a thread");
    }
    execlab_disconnect(repl.connection);
    if (repl.ending_signal != 0) {
        return EXIT_BY_SIGNAL + repl.ending_signal;
    }
    return repl.has_succeeded && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
