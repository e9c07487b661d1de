#include "cli/jack/runner.h"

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
static bool wait_for_work(CliJackRunner* runner, CliJackTask** task)
{
    const struct timespec until = bf_timespec(bf_now() + TICK);
    pthread_mutex_lock(&runner->lock);
    while (!runner->due && !runner->is_nudged && !runner->is_stopping &&
           pthread_cond_timedwait(&runner->changed, &runner->lock, &until) == 0) {
    }
    runner->is_nudged = false;
    *task = runner->due;
    const bool is_stopping = runner->is_stopping;
    pthread_mutex_unlock(&runner->lock);
    return !is_stopping;
}

static void* work(void* data)
{
    CliJackRunner* runner = data;
    CliJackTask* task = NULL;
    do {
        if (task) {
            task->status = runner->run(runner->session, task, &task->error);
            pthread_mutex_lock(&runner->lock);
            runner->due = task->next;
            pthread_mutex_unlock(&runner->lock);
            eventfd_write(runner->wake, 1);
        }
        runner->follow(runner->session);
    } while (wait_for_work(runner, &task));
    return NULL;
}

BfStatus cli_jack_runner_start(CliJackRunner* runner, BfError* error)
{
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&runner->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&runner->lock, NULL);
    const int failure = bf_thread_start(&runner->thread, NULL, work, runner);
    runner->is_started = !failure;
    return failure ? BF_FAIL(error, BF_SYSTEM_FAILED, "no thread: %s", strerror(failure)) : BF_OK;
}

BfStatus cli_jack_runner_give(CliJackRunner* runner, CliJackTask* task, BfError* error)
{
    if (runner->count == MOST_TASKS) {
        cli_jack_task_free(task);
        return BF_FAIL(error, BF_OVER_LIMIT, "%d commands are already waiting", MOST_TASKS);
    }
    ++runner->count;
    pthread_mutex_lock(&runner->lock);
    CliJackTask** end = &runner->first;
    while (*end) {
        end = &(*end)->next;
    }
    *end = task;
    runner->due = runner->due ? runner->due : task;
    pthread_cond_signal(&runner->changed);
    pthread_mutex_unlock(&runner->lock);
    return BF_OK;
}

CliJackTask* cli_jack_runner_take(CliJackRunner* runner)
{
    pthread_mutex_lock(&runner->lock);
    CliJackTask* task = runner->first != runner->due ? runner->first : NULL;
    if (task) {
        runner->first = task->next;
        --runner->count;
    }
    pthread_mutex_unlock(&runner->lock);
    return task;
}

static void raise_flag(CliJackRunner* runner, bool* flag)
{
    pthread_mutex_lock(&runner->lock);
    *flag = true;
    pthread_cond_signal(&runner->changed);
    pthread_mutex_unlock(&runner->lock);
}

void cli_jack_runner_nudge(CliJackRunner* runner)
{
    raise_flag(runner, &runner->is_nudged);
}

bool cli_jack_runner_stop(CliJackRunner* runner, uint64_t patience)
{
    if (!runner->is_started) {
        return true;
    }
    raise_flag(runner, &runner->is_stopping);
    const struct timespec until = cli_jack_in(patience);
    if (pthread_timedjoin_np(runner->thread, NULL, &until) != 0) {
        return false;
    }
    while (runner->first) {
        CliJackTask* task = runner->first;
        runner->first = task->next;
        cli_jack_task_free(task);
    }
    pthread_cond_destroy(&runner->changed);
    pthread_mutex_destroy(&runner->lock);
    return true;
}
