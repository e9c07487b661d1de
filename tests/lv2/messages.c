// Choosing a filter by message, and what the plugin says back.
#include "tests/lv2/parts.h"

#include <lv2/atom/util.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const BfVariant* const mono = &bf_variants[0];

// A mono instance that has been playing a.wav for a while, and is silent again.
static Host* open_playing(HostKind kind, BfResponse** response)
{
    *response = write_filter("a.wav", mono, 2000);
    Host* host = host_open(BF_URI_MONO, kind);
    choose_file(host, "a.wav");
    host_idle(host, HOST_BLOCK);
    return host;
}

START_TEST(a_chosen_file_plays_and_is_announced)
{
    BfResponse* old = NULL;
    Host* host = open_playing((HostKind)_i, &old);
    BfResponse* response = write_filter("b \xff\xd7\x90 #1.wav", mono, 3000);
    choose_file(host, "b \xff\xd7\x90 #1.wav");
    assert_plays(host, response);
    const Path path = path_of("b \xff\xd7\x90 #1.wav");
    ck_assert_str_eq(host->heard.texts[BF_TEXT_IR], path.text);
    assert_mentions(host->heard.texts[BF_TEXT_NOTES], "48000 Hz");
    assert_mentions(host->heard.texts[BF_TEXT_DEVICE], "CPU");
    ck_assert_uint_eq(host->heard.state_changes, 2);
    assert_status(host, BF_FILTER_READY);
    host_close(host);
    bf_response_free(response);
    bf_response_free(old);
}
END_TEST

START_TEST(the_old_filter_plays_until_the_worker_answers_and_the_newest_request_wins)
{
    BfResponse* old = NULL;
    Host* host = open_playing(HOST_LIVE, &old);
    bf_response_free(write_filter("b.wav", mono, 1000));
    BfResponse* newest = write_filter("c.wav", mono, 3000);
    hold_loading_threads();
    host_send_text(host, BF_TEXT_IR, path_of("b.wav").text);
    host_idle(host, HOST_BLOCK);
    host_send_text(host, BF_TEXT_IR, path_of("none.wav").text);
    host_send_text(host, BF_TEXT_IR, path_of("c.wav").text);
    ck_assert_double_lt(play_noise(host, old, 0, 6000), EXACT_DB);
    assert_status(host, BF_FILTER_LOADING);

    release_loading_threads();
    host_reactivate(host);
    assert_plays(host, newest);
    assert_status(host, BF_FILTER_READY);
    host_close(host);
    bf_response_free(newest);
    bf_response_free(old);
}
END_TEST

START_TEST(a_failed_load_keeps_the_filter_and_says_why)
{
    BfResponse* response = NULL;
    Host* host = open_playing(HOST_LIVE, &response);
    write_text("bad.wav", "RIFF\x01\x01\x01\x01WAVEnothing");
    const unsigned announcements = host->heard.text_counts[BF_TEXT_IR];
    choose_file(host, "bad.wav");
    assert_plays(host, response);
    assert_status(host, BF_FILTER_KEPT);
    assert_mentions(host->heard.texts[BF_TEXT_ERROR], "bad.wav");
    assert_mentions(host->log, "bad.wav");
    assert_mentions(host->heard.texts[BF_TEXT_IR], "/a.wav");
    ck_assert_uint_gt(host->heard.text_counts[BF_TEXT_IR], announcements);

    choose_file(host, "a.wav");
    assert_status(host, BF_FILTER_READY);
    ck_assert_str_eq(host->heard.texts[BF_TEXT_ERROR], "");
    host_close(host);
    bf_response_free(response);
}
END_TEST

START_TEST(a_control_needs_no_file_and_outlives_a_failed_load)
{
    BfResponse* response = NULL;
    Host* host = open_playing(HOST_LIVE, &response);
    BfLoaded* loaded = load_for(host, "a.wav", (Loading){.shaping.predelay_ms = 5});
    ck_assert_int_eq(unlink("a.wav"), 0);
    host->controls[BF_PARAM_PREDELAY] = 5;
    choose_file(host, "none.wav");
    assert_plays(host, loaded->response);
    assert_mentions(host->heard.texts[BF_TEXT_ERROR], "none.wav");
    bf_loaded_free(loaded);
    host_close(host);
    bf_response_free(response);
}
END_TEST

START_TEST(a_preset_replaces_the_file_and_an_empty_name_unloads)
{
    BfResponse* response = NULL;
    Host* host = open_playing(HOST_EXPORTING, &response);
    for (int pass = 0; pass < 2; ++pass) {
        const char* name = pass == 0 ? "telephone" : "";
        host_send_text(host, BF_TEXT_PRESET, name);
        host_settle(host);
        host_reactivate(host);
        BfLoaded* loaded = load_for(host, NULL, (Loading){.preset = *name ? name : NULL});
        assert_plays(host, loaded->response);
        ck_assert_str_eq(host->heard.texts[BF_TEXT_PRESET], name);
        ck_assert_str_eq(host->heard.texts[BF_TEXT_IR], "");
        bf_loaded_free(loaded);
    }
    host_close(host);
    bf_response_free(response);
}
END_TEST

typedef union {
    LV2_Atom atom;
    struct {
        LV2_Atom_Object object;
        LV2_Atom_Property_Body key;
        uint64_t urid;
        LV2_Atom_Property_Body path;
        char text[2 * BF_TEXT_SIZE];
    } set;
} Message;

// Where the path's size lies, in a sequence of one such message.
#define PATH_SIZE_WORD                                                                             \
    ((sizeof(LV2_Atom_Sequence) + sizeof(int64_t) + offsetof(Message, set.path.value)) /           \
     sizeof(uint32_t))

static void write_choice(const Host* host, const char* name, Message* message)
{
    memset(message, 0, sizeof *message);
    bf_write_text(&host->protocol, BF_TEXT_IR, path_of(name).text, NULL, message, sizeof *message);
}

START_TEST(a_path_needs_no_nul)
{
    BfResponse* response = write_filter("a.wav", mono, 2000);
    Host* host = host_open(BF_URI_MONO, HOST_EXPORTING);
    Message message;
    write_choice(host, "a.wavXYZ", &message);
    message.set.path.value.size -= (uint32_t)sizeof "XYZ";
    host_send(host, &message.atom);
    assert_plays(host, response);
    host_close(host);
    bf_response_free(response);
}
END_TEST

// In a buffer of exactly its size, so that AddressSanitizer sees any read past the end.
static void run_with_exact_buffer(Host* host)
{
    LV2_Atom_Sequence* roomy = host->control;
    const size_t size = lv2_atom_total_size(&roomy->atom);
    host->control = malloc(size < sizeof *roomy ? sizeof *roomy : size);
    ck_assert_ptr_nonnull(host->control);
    memcpy(host->control, roomy, size);
    host_idle(host, 1);
    *roomy = *host->control;
    free(host->control);
    host->control = roomy;
}

START_TEST(malformed_messages_change_nothing)
{
    BfResponse* response = NULL;
    Host* host = open_playing(HOST_EXPORTING, &response);
    Random random = random_new(0);
    Message message;
    for (int round = 0; round < 2000; ++round) {
        write_choice(host, "none.wav", &message);
        host_send(host, &message.atom);
        // Any word of the sequence up to the path's text: sizes, types and keys.
        uint32_t* words = (uint32_t*)host->control;
        const uint32_t word = random_below(&random, PATH_SIZE_WORD + 2);
        const uint32_t values[] = {0, random_below(&random, 64), UINT32_MAX - (uint32_t)round % 32};
        words[word] =
            word == 0 ? random_below(&random, words[0]) : values[random_below(&random, 3)];
        if (word == PATH_SIZE_WORD && words[word] == 0) {
            words[word] = 1; // an empty path is well formed, and would unload
        }
        run_with_exact_buffer(host);
    }
    // A path too long for the system must not be cut down to one that exists.
    write_choice(host, "", &message);
    memset(message.set.text, '/', sizeof message.set.text);
    message.set.path.value.size = sizeof message.set.text;
    message.atom.size = sizeof message.set - sizeof message.atom;
    host_send(host, &message.atom);
    host_send_text(host, BF_TEXT_ERROR, "not for a host to set");
    host_reactivate(host);
    assert_plays(host, response);
    host_close(host);
    bf_response_free(response);
}
END_TEST

START_TEST(a_bare_get_is_answered_even_through_a_small_buffer)
{
    BfResponse* response = NULL;
    Host* host = open_playing(HOST_LIVE, &response);
    host->heard = (Heard){0};
    host->notify_capacity = _i ? 400 : host->notify_capacity;
    host_send_bare(host, host->protocol.patch_get);
    host_idle(host, _i ? BF_TEXT_COUNT * HOST_BLOCK : 1);
    for (BfText text = 0; text < BF_TEXT_COUNT; ++text) {
        ck_assert_uint_eq(host->heard.text_counts[text], 1);
    }
    ck_assert_uint_eq(host->heard.messages, BF_TEXT_COUNT);
    assert_mentions(host->heard.texts[BF_TEXT_IR], "/a.wav");
    host_close(host);
    bf_response_free(response);
}
END_TEST

START_TEST(an_editor_gets_pictures_and_levels_until_it_goes_quiet)
{
    BfResponse* response = NULL;
    Host* host = open_playing(HOST_EXPORTING, &response);
    const Heard* heard = &host->heard;
    host_watch(host);
    const float peak = peak_for_noise(host);
    ck_assert_uint_eq(heard->pictures, 1);
    ck_assert_uint_eq(heard->picture.source_length, 2000);
    ck_assert(heard->levels.input[0] > 0.9F && heard->levels.input[0] <= 1);
    ck_assert(heard->levels.output[0] > 0 && heard->levels.output[0] <= peak);

    host->controls[BF_PARAM_LENGTH] = 10;
    host_idle(host, HOST_BLOCK);
    ck_assert_uint_eq(heard->pictures, 2);
    ck_assert_uint_eq(heard->picture.source_length, 2000);
    ck_assert_uint_eq(heard->picture.playing_length, 480);

    host_send_bare(host, host->protocol.patch_get); // as a second editor would
    host_idle(host, BF_WATCH_SECONDS * HOST_RATE);
    ck_assert_uint_eq(heard->pictures, 3);
    ck_assert_uint_gt(heard->meterings, (BF_WATCH_SECONDS - 1) * BF_LEVELS_HZ);

    const unsigned messages = heard->messages;
    peak_for_noise(host);
    host_idle(host, HOST_RATE);
    ck_assert_uint_eq(heard->messages, messages);
    host_close(host);
    bf_response_free(response);
}
END_TEST

void add_message_tests(TCase* tests)
{
    tcase_add_loop_test(tests, a_chosen_file_plays_and_is_announced, 0, HOST_BARE);
    tcase_add_test(tests,
                   the_old_filter_plays_until_the_worker_answers_and_the_newest_request_wins);
    tcase_add_test(tests, a_failed_load_keeps_the_filter_and_says_why);
    tcase_add_test(tests, a_control_needs_no_file_and_outlives_a_failed_load);
    tcase_add_test(tests, a_preset_replaces_the_file_and_an_empty_name_unloads);
    tcase_add_test(tests, a_path_needs_no_nul);
    tcase_add_test(tests, malformed_messages_change_nothing);
    tcase_add_loop_test(tests, a_bare_get_is_answered_even_through_a_small_buffer, 0, 2);
    tcase_add_test(tests, an_editor_gets_pictures_and_levels_until_it_goes_quiet);
}
