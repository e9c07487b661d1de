#include "dsp/load/formats/sndfile_lock.h"

#include <pthread.h>

static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;

void bf_sndfile_lock(void)
{
    pthread_mutex_lock(&opening);
}

void bf_sndfile_unlock(void)
{
    pthread_mutex_unlock(&opening);
}
