#include "dsp/load/camilla/setup.h"

#include <stdio.h>
#include <string.h>

#define NEWEST_VERSION 4U

BfStatus bf_camilla_fill(BfCamilla* setup, const BfYamlNode* node, const char* rate, char* filled)
{
    char channels[16];
    snprintf(channels, sizeof channels, "%u", setup->inputs);
    const char* const tokens[][2] = {{BF_CAMILLA_RATE_TOKEN, rate},
                                     {BF_CAMILLA_CHANNELS_TOKEN, channels}};
    if (strlen(node->text) >= PATH_MAX) { // and no filling is longer than its token
        setup->yaml.line = node->line;
        return BF_FAIL(setup->yaml.loader->error, BF_BAD_FILE, "the name is too long");
    }
    for (const char* at = node->text; *at;) {
        size_t t = 0;
        while (t < 2 && strncmp(at, tokens[t][0], strlen(tokens[t][0])) != 0) {
            ++t;
        }
        if (t < 2) {
            filled = stpcpy(filled, tokens[t][1]);
            at += strlen(tokens[t][0]);
        } else {
            *filled++ = *at++;
        }
    }
    *filled = '\0';
    return BF_OK;
}

// A config does not state its version, but each version refuses what it has renamed or dropped.
static const struct {
    const char* key;
    const char* values; // or null for any
    const char* place;  // the map's own key or another in it; or null for any
    uint32_t last_version;
} dropped[] = {
    {"buffersize", NULL, "samplerate", 1},
    {"enable_resampling", NULL, "samplerate", 1},
    {"resampler_type", NULL, "samplerate", 1},
    {"retry_on_error", NULL, "channels", 1},
    {"avoid_blocking_read", NULL, "channels", 1},
    {"type", "File", "parameters", 1},
    {"length", NULL, "values", 1},
    {"ramp_time", NULL, "reference_level", 1},
    {"channel", NULL, "names", 2},
    {"format", "S16LE S24LE S24LE3 S32LE FLOAT32LE FLOAT64LE", NULL, 3},
};

uint32_t bf_camilla_version(const BfYamlNode* root)
{
    uint32_t version = NEWEST_VERSION;
    for (size_t d = 0; d < sizeof dropped / sizeof *dropped; ++d) {
        const BfYamlNode* value = bf_yaml_find(root, dropped[d].key);
        const char* place = dropped[d].place;
        if (value && dropped[d].last_version < version &&
            (!dropped[d].values || bf_span_is_among(bf_span_of(value->text), dropped[d].values)) &&
            (!place || strcmp(root->key, place) == 0 || bf_yaml_find(root, place))) {
            version = dropped[d].last_version;
        }
    }
    for (const BfYamlNode* child = root->first; child; child = child->next) {
        const uint32_t below = child->first ? bf_camilla_version(child) : NEWEST_VERSION;
        version = below < version ? below : version;
    }
    return version;
}
