#include "dsp/cpu/twiddle_store.h"

#include "dsp/base/fork.h"

#include <pthread.h>

// It lies in its own arena.
typedef struct Stored Stored;
struct Stored {
    BfTwiddles twiddles;
    uint32_t lanes;
    uint32_t users;
    Stored* next;
    BfArena arena;
};

BF_PER_PROCESS static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
BF_PER_PROCESS static Stored* store;

static Stored* add(uint32_t block, uint32_t lanes, bool is_tight)
{
    BfArena arena = {.is_tight = is_tight || block > BF_LARGEST_SHARING_BLOCK,
                     .expected = 2 * sizeof(float) * block};
    Stored* stored = bf_arena_take(&arena, 1, sizeof *stored);
    if (!stored || !bf_twiddles_init(&stored->twiddles, block, lanes, &arena)) {
        bf_arena_free(&arena);
        return NULL;
    }
    stored->lanes = lanes;
    stored->next = store;
    stored->arena = arena;
    store = stored;
    return stored;
}

bool bf_twiddles_borrow(BfTwiddles* twiddles, uint32_t block, uint32_t lanes, bool is_tight)
{
    pthread_mutex_lock(&lock);
    Stored* stored = store;
    while (stored && (stored->twiddles.block != block || stored->lanes != lanes)) {
        stored = stored->next;
    }
    stored = stored ? stored : add(block, lanes, is_tight);
    if (stored) {
        ++stored->users;
        *twiddles = stored->twiddles;
    }
    pthread_mutex_unlock(&lock);
    return stored != NULL;
}

void bf_twiddles_return(const BfTwiddles* twiddles)
{
    pthread_mutex_lock(&lock);
    Stored** link = &store;
    while (*link && (*link)->twiddles.nodes != twiddles->nodes) {
        link = &(*link)->next;
    }
    Stored* stored = *link;
    if (stored && --stored->users == 0) {
        *link = stored->next;
        bf_arena_free(&stored->arena);
    }
    pthread_mutex_unlock(&lock);
}
