#include "cli/audio/draft.h"

#include "dsp/base/clock.h"
#include "dsp/base/limits.h"
#include "dsp/base/path.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

typedef enum {
    FREE,
    BEING_MADE, // by a thread that takes no signal meanwhile, so a handler can wait for it
    MADE,
    CLOSED, // by a handler: the process is ending
} DraftState;

struct CliDraft {
    _Atomic DraftState state;
    char name[PATH_MAX];
};

static CliDraft drafts[BF_MAX_THREADS];

static void end_by_signal(int number)
{
    for (size_t i = 0; i < BF_MAX_THREADS; ++i) {
        DraftState state = FREE;
        do {
            state = state == BEING_MADE ? MADE : state;
        } while (!atomic_compare_exchange_weak(&drafts[i].state, &state, CLOSED));
        if (state == MADE) {
            unlink(drafts[i].name);
        }
    }
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_signals(void)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU};
    struct sigaction action = {.sa_handler = end_by_signal};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; ++i) {
        struct sigaction before;
        if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL) {
            sigaction(fatal[i], &action, NULL);
        }
    }
}

static CliDraft* claim(void)
{
    for (size_t i = 0; i < BF_MAX_THREADS; ++i) {
        DraftState state = FREE;
        if (atomic_compare_exchange_strong(&drafts[i].state, &state, BEING_MADE)) {
            return &drafts[i];
        }
    }
    return NULL;
}

static int make_in(CliDraft* draft, const char* path, CliDraftMaker* make, int argument)
{
    if (snprintf(draft->name, sizeof draft->name, "%.*s.binfold-%x-%tx-%" PRIx64,
                 bf_folder_length(path), path, (unsigned)getpid(), draft - drafts,
                 bf_now()) >= (int)sizeof draft->name) {
        errno = ENAMETOOLONG;
        return -1;
    }
    return make(draft->name, argument);
}

int cli_draft_make(CliDraft** draft, const char* path, CliDraftMaker* make, int argument)
{
    catch_signals();
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    CliDraft* claimed = claim();
    errno = EINTR;
    const int result = claimed ? make_in(claimed, path, make, argument) : -1;
    if (claimed) {
        claimed->state = result < 0 ? FREE : MADE;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    *draft = result < 0 ? NULL : claimed;
    return result;
}

bool cli_draft_rename(const CliDraft* draft, const char* path)
{
    return rename(draft->name, path) == 0;
}

void cli_draft_end(CliDraft* draft)
{
    if (draft) {
        unlink(draft->name);
        DraftState state = MADE;
        atomic_compare_exchange_strong(&draft->state, &state, FREE);
    }
}
