#include "plugin/logic/threads.h"

#include "dsp/base/clock.h"
#include "dsp/base/futex.h"
#include "dsp/base/thread.h"

#include <limits.h>
#include <pthread.h>

// A host that locks its memory pays for the whole stack, which is 8 MiB by default.
#define STACK_BYTES (2U << 20)

// Held while a client joins or leaves, so that threads never start while others end.
static pthread_mutex_t membership = PTHREAD_MUTEX_INITIALIZER;
static pthread_t threads[BF_LOADING_THREADS];
static uint32_t thread_count;

// Guards the list, in which the client that was served longest ago comes first.
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t served = PTHREAD_COND_INITIALIZER;
static BfThreadsClient* clients;

static _Atomic uint32_t calls;

// The link that points to `client`. With null, that is the end of the list.
static BfThreadsClient** link_to(const BfThreadsClient* client)
{
    BfThreadsClient** link = &clients;
    while (*link != client) {
        link = &(*link)->next;
    }
    return link;
}

static void append(BfThreadsClient* client)
{
    client->next = NULL;
    *link_to(NULL) = client;
}

static BfThreadsClient* take_caller(void)
{
    for (BfThreadsClient* client = clients; client; client = client->next) {
        if (!client->is_being_served && atomic_exchange(&client->has_called, false)) {
            client->is_being_served = true;
            *link_to(client) = client->next;
            append(client);
            return client;
        }
    }
    return NULL;
}

static void* serve_clients(void* unused)
{
    pthread_mutex_lock(&mutex);
    while (clients) {
        const uint32_t seen = atomic_load(&calls);
        BfThreadsClient* client = take_caller();
        pthread_mutex_unlock(&mutex);
        if (client) {
            client->serve(client->context);
        } else {
            bf_futex_wait(&calls, seen, BF_FOREVER);
        }
        pthread_mutex_lock(&mutex);
        if (client) {
            client->is_being_served = false;
            pthread_cond_broadcast(&served);
        }
    }
    pthread_mutex_unlock(&mutex);
    return unused;
}

static void wake(int count)
{
    atomic_fetch_add(&calls, 1);
    bf_futex_wake(&calls, count);
}

static void start_thread(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    if (bf_thread_start(&threads[thread_count], &attributes, serve_clients, NULL) == 0) {
        ++thread_count;
    }
    pthread_attr_destroy(&attributes);
}

bool bf_threads_join(BfThreadsClient* client)
{
    pthread_mutex_lock(&membership);
    pthread_mutex_lock(&mutex);
    append(client);
    // One client keeps at most one thread busy.
    uint32_t wanted = 0;
    for (const BfThreadsClient* c = clients; c && wanted < BF_LOADING_THREADS; c = c->next) {
        ++wanted;
    }
    if (thread_count < wanted) {
        start_thread();
    }
    const bool has_thread = thread_count > 0;
    if (!has_thread) {
        clients = NULL;
    }
    pthread_mutex_unlock(&mutex);
    pthread_mutex_unlock(&membership);
    return has_thread;
}

void bf_threads_leave(BfThreadsClient* client)
{
    pthread_mutex_lock(&membership);
    pthread_mutex_lock(&mutex);
    while (client->is_being_served) {
        pthread_cond_wait(&served, &mutex);
    }
    *link_to(client) = client->next;
    const bool was_last = !clients;
    pthread_mutex_unlock(&mutex);
    if (was_last) {
        wake(INT_MAX);
        while (thread_count > 0) {
            pthread_join(threads[--thread_count], NULL);
        }
    }
    pthread_mutex_unlock(&membership);
}

void bf_threads_call(BfThreadsClient* client)
{
    if (!atomic_exchange(&client->has_called, true)) {
        wake(1);
    }
}
