#include "plugin/editor/places.h"

#include "dsp/base/thread.h"
#include "dsp/base/user_file.h"
#include "plugin/editor/address.h"
#include "plugin/editor/store.h"

#include <stdlib.h>
#include <string.h>

typedef struct Request {
    struct Request* next;
    BfErrand errand;
    char folder[];
} Request;

struct BfPlaces {
    BfUserPath favourites_file;
    BfUserPath last_file;
    pthread_mutex_t mutex; // never held while the disk works
    Request* requests;     // the thread lives while there are any, and runs the first
    bool is_abandoned;     // the thread frees it
    bool has_news;
    BfRemembered news; // the thread's, while it lives
};

BfPlaces* bf_places_new(void)
{
    BfPlaces* places = calloc(1, sizeof *places);
    if (places) {
        places->favourites_file = bf_user_path(BF_USER_CONFIG, "binfold/favourites");
        places->last_file = bf_user_path(BF_USER_STATE, "binfold/last-folder");
        pthread_mutex_init(&places->mutex, NULL);
    }
    return places;
}

void bf_remembered_clear(BfRemembered* remembered)
{
    bf_listing_clear(&remembered->favourites);
    bf_listing_clear(&remembered->last);
}

static void destroy(BfPlaces* places)
{
    bf_remembered_clear(&places->news);
    pthread_mutex_destroy(&places->mutex);
    free(places);
}

static void run(BfPlaces* places, const Request* request)
{
    BfRemembered* news = &places->news;
    int failure = news->favourites.failure;
    bf_remembered_clear(news);
    bf_store_read(places->last_file.text, &news->last);
    if (request->errand == BF_ERRAND_MARK || request->errand == BF_ERRAND_UNMARK) {
        const BfStoreChange change =
            request->errand == BF_ERRAND_MARK ? BF_STORE_ADD : BF_STORE_REMOVE;
        const int latest = bf_store_change(places->favourites_file.text, change, request->folder);
        failure = latest ? latest : failure;
    } else if (request->errand == BF_ERRAND_SET_LAST &&
               bf_listing_find(&news->last, request->folder) != 0) {
        // The user did not ask for this, and is not told if it fails.
        bf_store_change(places->last_file.text, BF_STORE_REPLACE, request->folder);
        bf_listing_clear(&news->last);
        bf_listing_add(&news->last, request->folder, true);
    }
    bf_store_read(places->favourites_file.text, &news->favourites);
    news->favourites.failure = failure;
}

static void* run_all(void* argument)
{
    BfPlaces* places = argument;
    pthread_mutex_lock(&places->mutex);
    for (Request* request; (request = places->requests); free(request)) {
        pthread_mutex_unlock(&places->mutex);
        run(places, request);
        pthread_mutex_lock(&places->mutex);
        places->requests = request->next;
    }
    places->has_news = true;
    const bool is_abandoned = places->is_abandoned;
    pthread_mutex_unlock(&places->mutex);
    if (is_abandoned) {
        destroy(places);
    }
    return NULL;
}

bool bf_places_ask(BfPlaces* places, BfErrand errand, const char* folder)
{
    const size_t size = strlen(folder) + 1;
    Request* request = places ? calloc(1, sizeof *request + size) : NULL;
    if (!request) {
        return false;
    }
    request->errand = errand;
    bf_tidy_path(memcpy(request->folder, folder, size));
    pthread_mutex_lock(&places->mutex);
    Request** end = &places->requests;
    while (*end) {
        end = &(*end)->next;
    }
    pthread_t thread;
    const bool has_thread =
        places->requests ||
        (bf_thread_start(&thread, NULL, run_all, places) == 0 && pthread_detach(thread) == 0);
    if (has_thread) {
        *end = request;
        places->has_news = false;
    } else {
        free(request);
    }
    pthread_mutex_unlock(&places->mutex);
    return has_thread;
}

bool bf_places_collect(BfPlaces* places, BfRemembered* remembered)
{
    if (!places) {
        return false;
    }
    pthread_mutex_lock(&places->mutex);
    const bool has_news = places->has_news;
    places->has_news = false;
    pthread_mutex_unlock(&places->mutex);
    if (has_news) {
        bf_remembered_clear(remembered);
        *remembered = places->news;
        places->news = (BfRemembered){0};
    }
    return has_news;
}

void bf_places_free(BfPlaces* places)
{
    if (!places) {
        return;
    }
    pthread_mutex_lock(&places->mutex);
    const bool has_thread = places->requests;
    places->is_abandoned = true;
    pthread_mutex_unlock(&places->mutex);
    if (!has_thread) {
        destroy(places);
    }
}
