#include "cli/jack/spares.h"

#include "cli/jack/gate.h"

#include <string.h>

static size_t place_of(const CliJackSession* session, uint32_t rate)
{
    size_t place = 0;
    while (place < CLI_JACK_MOST_SPARES && session->driver->spare_rates[place] != rate) {
        ++place;
    }
    return place;
}

bool cli_jack_make_spare(CliJackSession* session)
{
    const uint32_t* rates = session->driver->spare_rates;
    pthread_mutex_lock(&session->engine_lock);
    CliJackSlot* slot = session->playing;
    const uint64_t edition = session->edition;
    size_t place = slot->facts.follows_rate ? 0 : CLI_JACK_MOST_SPARES;
    while (place < CLI_JACK_MOST_SPARES &&
           (session->has_tried[place] || !rates[place] || rates[place] == slot->facts.rate)) {
        ++place;
    }
    if (place < CLI_JACK_MOST_SPARES) {
        session->has_tried[place] = true;
    }
    pthread_mutex_unlock(&session->engine_lock);
    if (place == CLI_JACK_MOST_SPARES) {
        return false;
    }
    cli_jack_put_spare(session, slot, place, edition);
    return true;
}

bool cli_jack_take_spare(CliJackSession* session, uint32_t rate)
{
    CliJackDesk* desk = &session->desk;
    const size_t place = place_of(session, rate);
    if (place == CLI_JACK_MOST_SPARES) {
        return false;
    }
    pthread_mutex_lock(&session->engine_lock);
    CliJackSlot* slot = session->playing;
    CliJackSpare* spare = &desk->spares[place];
    const uint32_t old_rate = slot->facts.rate;
    const size_t vacant = place_of(session, old_rate);
    const bool is_taken = spare->convolver && vacant < CLI_JACK_MOST_SPARES;
    if (is_taken) {
        pthread_mutex_lock(&session->state_lock);
        desk->spares[vacant] = (CliJackSpare){desk->convolver, slot->facts};
        cli_jack_take_convolver(session, spare->convolver, slot, &spare->facts);
        memcpy(desk->playing, spare->facts.bands, sizeof desk->playing);
        spare->convolver = NULL;
        pthread_mutex_unlock(&session->state_lock);
        slot->tried_rate = rate;
        session->has_tried[vacant] = true;
        cli_jack_publish(session);
    }
    pthread_mutex_unlock(&session->engine_lock);
    return is_taken;
}
