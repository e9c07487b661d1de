// Projects of several files that move, and hosts that keep state in their own ways.
#include "tests/lv2/parts.h"

#include <lv2/state/state.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const BfVariant* const mono = &bf_variants[0];

static void shell(const char* command)
{
    ck_assert_int_eq(system(command), 0); // NOLINT(cert-env33-c)
}

enum {
    CONFIGS,
    TWO_FILES,
    SET,
    KIND_COUNT
};

// Saves "project" with files from "library", and returns what it plays. Names are used twice, so
// the project has to rename its links.
static BfLoaded* write_project_of(int kind)
{
    shell("mkdir -p library/one library/two");
    bf_response_free(write_filter("library/one/hall L.wav", mono, 1000));
    bf_response_free(write_filter("library/one/hall R.wav", mono, 1100));
    bf_response_free(write_filter("library/two/hall L.wav", mono, 1200));
    const char* config = "/convolver/new 2 2 64 2000\n"
                         "/impulse/read 1 1 1 0 0 0 1 \"hall L.wav\"\n"
                         "/cd ../one\n"
                         "/impulse/read 2 2 1 0 0 0 1 \"hall R.wav\"\n";
    write_text("library/one/a.conf", config);
    write_text("library/two/a.conf", config);
    const char* const files[KIND_COUNT][2] = {
        [CONFIGS] = {"library/one/a.conf", "library/two/a.conf"},
        [TWO_FILES] = {"library/one/hall L.wav", "library/two/hall L.wav"},
        [SET] = {"library/one/hall L.wav", "library/one/hall R.wav"},
    };
    Host* host = host_open(BF_URI_STEREO, HOST_EXPORTING);
    Loading request = {.rate = HOST_RATE, .inputs = 2, .outputs = 2, .files = files[kind]};
    if (kind == SET) {
        choose_file(host, files[kind][1]);
        ck_assert_str_eq(host->heard.texts[BF_TEXT_SET], "hall L.wav\nhall R.wav");
        assert_mentions(host->heard.texts[BF_TEXT_NOTES], "Whole set");
        host->controls[BF_PARAM_WHOLE_SET] = 1;
        host_settle(host);
        request.file_count = 2;
    } else {
        host->controls[BF_PARAM_BLEND] = 30;
        send_as_it_is(host, BF_TEXT_SECOND, files[kind][1]);
        choose_file(host, files[kind][0]);
        request.file_count = 1;
        request.second_file = files[kind][1];
        request.shaping.second.blend_percent = 30;
    }
    host_save(host, path_of("project").text);
    host_close(host);
    BfLoaded* loaded = NULL;
    BfError error;
    assert_ok(load_and_shape(&request, &loaded, &error), error);
    return loaded;
}

// Leaves a new save in "again".
static void assert_project_plays(const char* folder, const BfLoaded* loaded)
{
    Host* host = host_open(BF_URI_STEREO, HOST_LIVE);
    host_restore(host, folder, false);
    const double residual = play_noise(host, loaded->response, 0, 6000);
    ck_assert_msg(residual < EXACT_DB, "%s: %.0f dB: %s", folder, residual, host->log);
    char again[64];
    snprintf(again, sizeof again, "%s-again", folder);
    host_save(host, path_of(again).text);
    host_close(host);
}

START_TEST(a_project_plays_after_it_moves_to_another_depth)
{
    BfLoaded* loaded = write_project_of(_i);
    shell("mkdir -p x/y && mv project x/y");
    assert_project_plays("x/y/project", loaded);
    assert_project_plays("x/y/project-again", loaded);
    bf_loaded_free(loaded);
}
END_TEST

START_TEST(an_archive_plays_with_none_of_the_originals)
{
    BfLoaded* loaded = write_project_of(_i);
    shell("cp -RL project copy && rm -r project library");
    assert_project_plays("copy", loaded);
    assert_project_plays("copy-again", loaded);
    bf_loaded_free(loaded);
}
END_TEST

// The folder is an archive from the first release that had a second file. It must load for ever, so
// it is never to be saved again. Its files have other names than the config gives.
START_TEST(a_saved_project_of_several_files_still_plays)
{
    const BfShaping shaping = {
        .match = true,
        .trim_onset = true,
        .minimum_phase = true,
        .sum_inputs = true,
        .reverse = true,
        .stretch_percent = 150,
        .decay_percent = 80,
        .high_decay_percent = 70,
        .fade_in_ms = 0.25,
        .pan = -20,
        .second = {.blend_percent = 30,
                   .pan = 40,
                   .delay_ms = 0.5,
                   .is_inverted = true,
                   .is_aligned = true},
        .lowcut_hz = 500,
        .slope = 24,
        .tone = {{3, 300}, {-4, 5000}, 0.25},
    };
    write_text("left.txt", "0\n0.5\n-0.25\n0.125\n");
    write_text("right.txt", "0\n0.25\n0.125\n-0.0625\n");
    write_text("far.txt", "0\n0\n0.5\n0.25\n");
    write_text("near.conf", "/convolver/new 2 2 64 100\n/impulse/read 1 1 1 0 0 0 1 left.txt\n"
                            "/impulse/read 2 2 1 0 0 0 1 right.txt\n");
    Host* host = host_open(BF_URI_STEREO, HOST_LIVE);
    BfLoaded* loaded =
        load_for(host, "near.conf", (Loading){.second_file = "far.txt", .shaping = shaping});
    ck_assert(unlink("left.txt") == 0 && unlink("right.txt") == 0);
    host_restore(host, BF_SOURCE_DIR "/tests/lv2/state-v1-files", false);
    assert_plays_live(host, loaded->response);
    host_close(host);
    bf_loaded_free(loaded);
}
END_TEST

START_TEST(two_missing_files_can_be_pointed_to_again)
{
    BfLoaded* loaded = write_project_of(TWO_FILES);
    shell("mv library elsewhere");
    Host* host = host_open(BF_URI_STEREO, HOST_LIVE);
    host_restore(host, "project", false);
    ck_assert_float_eq(peak_for_noise(host), 0);
    assert_mentions(host->heard.texts[BF_TEXT_MISSING], "/library/one/hall L.wav");
    ck_assert_str_eq(host->heard.texts[BF_TEXT_CULPRIT], "ir");

    choose_file(host, "elsewhere/one/hall L.wav");
    ck_assert_float_eq(peak_for_noise(host), 0);
    assert_mentions(host->heard.texts[BF_TEXT_MISSING], "/library/two/hall L.wav");
    ck_assert_str_eq(host->heard.texts[BF_TEXT_CULPRIT], "second");

    host_send_text(host, BF_TEXT_SECOND, path_of("elsewhere/two/hall L.wav").text);
    host_settle(host);
    host_reactivate(host);
    assert_plays(host, loaded->response);
    ck_assert_str_eq(host->heard.texts[BF_TEXT_MISSING], "");
    assert_mentions(host->heard.texts[BF_TEXT_SECOND_LOCATION], "/elsewhere/two/hall L.wav");
    host_close(host);
    bf_loaded_free(loaded);
}
END_TEST

// A state that is overwritten key by key and never loses one, as in Carla.
typedef struct {
    size_t count;
    struct {
        LV2_URID key;
        LV2_URID type;
        size_t size;
        uint64_t body[64];
    } values[128];
} Keys;

static LV2_State_Status put(LV2_State_Handle handle, uint32_t key, const void* body, size_t size,
                            uint32_t type, uint32_t flags)
{
    (void)flags;
    Keys* keys = handle;
    size_t k = 0;
    while (k < keys->count && keys->values[k].key != key) {
        ++k;
    }
    ck_assert(k < sizeof keys->values / sizeof *keys->values && size <= sizeof keys->values->body);
    keys->count += k == keys->count;
    keys->values[k].key = key;
    keys->values[k].type = type;
    keys->values[k].size = size;
    memcpy(keys->values[k].body, body, size);
    return LV2_STATE_SUCCESS;
}

static const void* get(LV2_State_Handle handle, uint32_t key, size_t* size, uint32_t* type,
                       uint32_t* flags)
{
    const Keys* keys = handle;
    for (size_t k = 0; k < keys->count; ++k) {
        if (keys->values[k].key == key) {
            *size = keys->values[k].size;
            *type = keys->values[k].type;
            *flags = LV2_STATE_IS_POD;
            return keys->values[k].body;
        }
    }
    return NULL;
}

static void save_keys(Host* host, Keys* keys)
{
    const LV2_State_Interface* state =
        lilv_instance_get_extension_data(host->instance, LV2_STATE__interface);
    ck_assert_int_eq(state->save(lilv_instance_get_handle(host->instance), put, keys, 0, NULL), 0);
}

static void restore_keys(Host* host, Keys* keys)
{
    const LV2_State_Interface* state =
        lilv_instance_get_extension_data(host->instance, LV2_STATE__interface);
    ck_assert_int_eq(state->restore(lilv_instance_get_handle(host->instance), get, keys, 0, NULL),
                     0);
}

START_TEST(keys_of_an_earlier_save_are_not_played)
{
    static Keys keys;
    bf_response_free(write_filter("a.wav", mono, 1000));
    bf_response_free(write_filter("b.wav", mono, 1100));
    Host* host = host_open(BF_URI_MONO, HOST_EXPORTING);
    const struct {
        const char* file;
        const char* preset;
        const char* second;
    } saves[] = {{"a.wav", NULL, "b.wav"}, {NULL, "telephone", NULL}, {"b.wav", NULL, NULL}, {0}};
    for (size_t s = 0; s < sizeof saves / sizeof *saves; ++s) {
        host_send_choice(host, BF_TEXT_SECOND, saves[s].second ? path_of(saves[s].second).text : "",
                         &(BfFileSettings){.gain_kind = BF_GAIN_FIXED});
        host_send_text(host, BF_TEXT_PRESET, saves[s].preset ? saves[s].preset : "");
        if (saves[s].file) {
            host_send_text(host, BF_TEXT_IR, path_of(saves[s].file).text);
        }
        host_settle(host);
        save_keys(host, &keys);
        restore_keys(host, &keys);
        BfLoaded* loaded = load_for(host, saves[s].file,
                                    (Loading){.preset = saves[s].preset,
                                              .second_file = saves[s].second,
                                              .shaping.second.blend_percent = 50});
        assert_plays(host, loaded->response);
        bf_loaded_free(loaded);
    }
    host_close(host);
}
END_TEST

// As from PipeWire's filter-chain, with no NUL either.
START_TEST(values_with_no_type_are_read_as_text)
{
    static Keys keys;
    bf_response_free(write_filter("a.wav", mono, 3000));
    Host* host = host_open(BF_URI_MONO, HOST_LIVE);
    const Path path = path_of("a.wav");
    const char* const texts[][2] = {
        {_i ? BF_URI("preset") : BF_URI("ir"), _i ? "telephone" : path.text},
        {BF_URI("setting#length"), "12.5"},
        {BF_URI("stateVersion"), "1"},
    };
    for (size_t t = 0; t < sizeof texts / sizeof *texts; ++t) {
        put(&keys, host->map.map(host, texts[t][0]), texts[t][1], strlen(texts[t][1]), 0, 0);
    }
    host_idle(host, HOST_BLOCK);
    restore_keys(host, &keys);
    save_keys(host, &keys);
    size_t size = 0;
    uint32_t unread = 0;
    const float* length = get(&keys, host->map.map(host, texts[1][0]), &size, &unread, &unread);
    ck_assert(size == sizeof *length && *length == 12.5F);
    BfLoaded* loaded =
        load_for(host, _i ? NULL : "a.wav", (Loading){.preset = _i ? "telephone" : NULL});
    assert_plays(host, loaded->response);
    bf_loaded_free(loaded);
    host_close(host);
}
END_TEST

START_TEST(a_very_loud_filter_is_warned_of_until_it_is_matched)
{
    write_text("a.txt", "8\n4\n");
    Host* host = host_open(BF_URI_MONO, HOST_EXPORTING);
    host_watch(host);
    send_as_it_is(host, BF_TEXT_IR, "a.txt");
    host_settle(host);
    assert_status(host, BF_FILTER_WARNING);
    assert_mentions(host->log, "Match");
    host->controls[BF_PARAM_MATCH] = 1;
    host_settle(host);
    assert_status(host, BF_FILTER_READY);
    ck_assert(host->heard.facts.match_db < -12 && host->heard.facts.match_db > -22);
    host_close(host);
}
END_TEST

START_TEST(an_editor_learns_the_latency)
{
    BfResponse* response = write_filter("a.wav", mono, 1000);
    Host* host = host_open(BF_URI_MONO, HOST_EXPORTING);
    host->controls[BF_PARAM_BUFFERED] = 1;
    choose_file(host, "a.wav");
    host_watch(host);
    ck_assert_uint_eq(host->heard.facts.latency, 4096);
    assert_status(host, BF_FILTER_READY);
    ck_assert_double_lt(play_noise(host, response, 4096, 12000), EXACT_DB);
    host_close(host);
    bf_response_free(response);
}
END_TEST

void add_project_tests(TCase* tests)
{
    tcase_add_loop_test(tests, a_project_plays_after_it_moves_to_another_depth, 0, KIND_COUNT);
    tcase_add_loop_test(tests, an_archive_plays_with_none_of_the_originals, 0, KIND_COUNT);
    tcase_add_test(tests, a_saved_project_of_several_files_still_plays);
    tcase_add_test(tests, two_missing_files_can_be_pointed_to_again);
    tcase_add_test(tests, keys_of_an_earlier_save_are_not_played);
    tcase_add_loop_test(tests, values_with_no_type_are_read_as_text, 0, 2);
    tcase_add_test(tests, a_very_loud_filter_is_warned_of_until_it_is_matched);
    tcase_add_test(tests, an_editor_learns_the_latency);
}
