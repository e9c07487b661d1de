#include "dsp/convolver/threads.h"

#include "dsp/base/clock.h"
#include "dsp/base/fork.h"
#include "dsp/base/futex.h"
#include "dsp/base/thread.h"

#include <limits.h>
#include <pthread.h>

// A host that locks its memory pays for the whole stack, which is 8 MiB by default.
#define STACK_BYTES (2U << 20)

// Long enough for any chore, so that only a load outlasts its client.
#define LEAVING_PATIENCE (BF_SECOND / 4)

// Guards the threads, and the list, in which the client that was served longest ago comes first.
BF_PER_PROCESS static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
BF_PER_PROCESS static pthread_cond_t served = PTHREAD_COND_INITIALIZER;
BF_PER_PROCESS static BfThreadsClient* clients;
static pthread_t threads[BF_LOADING_THREADS];
BF_PER_PROCESS static uint32_t thread_count;
static uintptr_t generation; // a thread that is not of this one ends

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
        if (!client->is_being_served && !client->is_leaving &&
            atomic_exchange(&client->has_called, false)) {
            client->is_being_served = true;
            *link_to(client) = client->next;
            append(client);
            return client;
        }
    }
    return NULL;
}

static void wake(int count)
{
    atomic_fetch_add(&calls, 1);
    bf_futex_wake(&calls, count);
}

// Called under the mutex, which it gives up. With the last client the threads end, and all but
// this one are waited for.
static void remove_client(BfThreadsClient* client)
{
    *link_to(client) = client->next;
    pthread_t ending[BF_LOADING_THREADS];
    uint32_t count = 0;
    for (; !clients && count < thread_count; ++count) {
        ending[count] = threads[count];
    }
    thread_count -= count;
    generation += count > 0;
    pthread_mutex_unlock(&mutex);
    if (count) {
        wake(INT_MAX);
    }
    client->destroy(client->context);
    while (count--) {
        if (pthread_equal(ending[count], pthread_self())) {
            pthread_detach(ending[count]);
        } else {
            pthread_join(ending[count], NULL);
        }
    }
}

static void* serve_clients(void* born)
{
    pthread_mutex_lock(&mutex);
    while ((uintptr_t)born == generation) {
        const uint32_t seen = atomic_load(&calls);
        BfThreadsClient* client = take_caller();
        pthread_mutex_unlock(&mutex);
        if (client) {
            client->serve(client->context);
        } else {
            bf_futex_wait(&calls, seen, BF_FOREVER);
        }
        pthread_mutex_lock(&mutex);
        if (client && client->has_left) {
            remove_client(client);
            pthread_mutex_lock(&mutex);
        } else if (client) {
            client->is_being_served = false;
            pthread_cond_broadcast(&served);
        }
    }
    pthread_mutex_unlock(&mutex);
    return NULL;
}

static void start_thread(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is only ever compared
    if (bf_thread_start(&threads[thread_count], &attributes, serve_clients, (void*)generation) ==
        0) {
        ++thread_count;
    }
    pthread_attr_destroy(&attributes);
}

bool bf_threads_join(BfThreadsClient* client)
{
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
    return has_thread;
}

void bf_threads_leave(BfThreadsClient* client)
{
    pthread_mutex_lock(&mutex);
    client->is_leaving = true;
    const struct timespec until = bf_timespec(bf_now() + LEAVING_PATIENCE);
    while (client->is_being_served &&
           pthread_cond_clockwait(&served, &mutex, CLOCK_MONOTONIC, &until) == 0) {
    }
    client->has_left = client->is_being_served;
    if (client->has_left) {
        pthread_mutex_unlock(&mutex);
    } else {
        remove_client(client);
    }
}

void bf_threads_call(BfThreadsClient* client)
{
    if (!atomic_exchange(&client->has_called, true)) {
        wake(1);
    }
}
