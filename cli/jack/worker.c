#include "cli/jack/worker.h"

#include "cli/jack/patience.h"
#include "dsp/base/clock.h"
#include "dsp/base/thread.h"

#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

#define TICK (BF_SECOND / 10)
#define MOST_TASKS 16

static bool copy_text(const char* text, char** copy)
{
    *copy = text ? strdup(text) : NULL;
    return *copy || !text;
}

CliJackTask* cli_jack_task_new(const CliJackOrder* order, const char* folder, CliJackPeer* asker)
{
    CliJackTask* task = calloc(1, sizeof *task);
    if (!task) {
        return NULL;
    }
    char* subject = NULL;
    char* text = NULL;
    const bool is_copied = copy_text(order->subject, &subject) && copy_text(order->text, &text) &&
                           copy_text(folder, &task->folder);
    task->order = *order;
    task->order.subject = subject;
    task->order.text = text;
    task->asker = asker;
    if (!is_copied) {
        cli_jack_task_free(task);
        return NULL;
    }
    return task;
}

void cli_jack_task_free(CliJackTask* task)
{
    free((char*)task->order.subject);
    free((char*)task->order.text);
    free(task->folder);
    free(task);
}

// Waits for something to do. `*task` may be null. Returns false when it is time to stop.
static bool wait_for_work(CliJackWorker* worker, CliJackTask** task)
{
    const struct timespec until = bf_timespec(bf_now() + TICK);
    pthread_mutex_lock(&worker->lock);
    while (!worker->due && !worker->is_nudged && !worker->is_stopping &&
           pthread_cond_timedwait(&worker->changed, &worker->lock, &until) == 0) {
    }
    worker->is_nudged = false;
    *task = worker->due;
    const bool is_stopping = worker->is_stopping;
    pthread_mutex_unlock(&worker->lock);
    return !is_stopping;
}

static void* work(void* data)
{
    CliJackWorker* worker = data;
    CliJackTask* task = NULL;
    do {
        if (task) {
            task->status = worker->run(worker->session, task, &task->error);
            pthread_mutex_lock(&worker->lock);
            worker->due = task->next;
            pthread_mutex_unlock(&worker->lock);
            eventfd_write(worker->wake, 1);
        }
        worker->follow(worker->session);
    } while (wait_for_work(worker, &task));
    return NULL;
}

BfStatus cli_jack_worker_start(CliJackWorker* worker, BfError* error)
{
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&worker->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&worker->lock, NULL);
    const int failure = bf_thread_start(&worker->thread, NULL, work, worker);
    worker->is_started = !failure;
    return failure ? BF_FAIL(error, BF_SYSTEM_FAILED, "no thread: %s", strerror(failure)) : BF_OK;
}

BfStatus cli_jack_worker_give(CliJackWorker* worker, CliJackTask* task, BfError* error)
{
    if (worker->count == MOST_TASKS) {
        cli_jack_task_free(task);
        return BF_FAIL(error, BF_OVER_LIMIT, "%d commands are already waiting", MOST_TASKS);
    }
    ++worker->count;
    pthread_mutex_lock(&worker->lock);
    CliJackTask** end = &worker->first;
    while (*end) {
        end = &(*end)->next;
    }
    *end = task;
    worker->due = worker->due ? worker->due : task;
    pthread_cond_signal(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
    return BF_OK;
}

CliJackTask* cli_jack_worker_take(CliJackWorker* worker)
{
    pthread_mutex_lock(&worker->lock);
    CliJackTask* task = worker->first != worker->due ? worker->first : NULL;
    if (task) {
        worker->first = task->next;
        --worker->count;
    }
    pthread_mutex_unlock(&worker->lock);
    return task;
}

static void raise_flag(CliJackWorker* worker, bool* flag)
{
    pthread_mutex_lock(&worker->lock);
    *flag = true;
    pthread_cond_signal(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
}

void cli_jack_worker_nudge(CliJackWorker* worker)
{
    raise_flag(worker, &worker->is_nudged);
}

bool cli_jack_worker_stop(CliJackWorker* worker, uint64_t patience)
{
    if (!worker->is_started) {
        return true;
    }
    raise_flag(worker, &worker->is_stopping);
    const struct timespec until = cli_jack_in(patience);
    if (pthread_timedjoin_np(worker->thread, NULL, &until) != 0) {
        return false;
    }
    while (worker->first) {
        CliJackTask* task = worker->first;
        worker->first = task->next;
        cli_jack_task_free(task);
    }
    pthread_cond_destroy(&worker->changed);
    pthread_mutex_destroy(&worker->lock);
    return true;
}
