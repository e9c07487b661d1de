// The ports as hosts read them from the Turtle.
#include "tests/lv2/parts.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

// Saved projects hold these indices and symbols. A list may only grow at its end.
static const char* const controls =
    "0:control 1:notify 2:enabled 3:freewheel 4:wet 5:dry 6:predelay 7:start 8:length 9:lowcut "
    "10:highcut 11:phase 12:normalize 13:layout 14:filter_latency 15:raw_format 16:file_rate "
    "17:backend 18:buffered 19:buffer_frames 20:latency 21:status 22:load 23:late 24:device "
    "25:device_share 26:round_trip 27:slack 28:failovers ";

static const char* const released[][2] = {
    {"urn:binfold:mono",
     "29:in_1 30:out_1 31:match 32:slope 33:low_shelf 34:low_shelf_hz 35:high_shelf "
     "36:high_shelf_hz 37:decay 38:high_decay 39:stretch 40:fade_in 41:reverse 42:trim_onset "
     "43:minimum_phase 44:blend 45:second_invert 46:second_delay 47:align 48:built_in "},
    {"urn:binfold:mono-to-stereo",
     "29:in_1 30:out_1 31:out_2 32:match 33:slope 34:low_shelf 35:low_shelf_hz 36:high_shelf "
     "37:high_shelf_hz 38:width 39:decay 40:high_decay 41:stretch 42:fade_in 43:reverse "
     "44:trim_onset 45:minimum_phase 46:whole_set 47:blend 48:pan 49:second_pan 50:second_invert "
     "51:second_delay 52:align 53:built_in "},
    {"urn:binfold:stereo",
     "29:in_1 30:in_2 31:out_1 32:out_2 33:match 34:slope 35:low_shelf 36:low_shelf_hz "
     "37:high_shelf 38:high_shelf_hz 39:width 40:decay 41:high_decay 42:stretch 43:fade_in "
     "44:reverse 45:trim_onset 46:minimum_phase 47:whole_set 48:sum_inputs 49:blend 50:pan "
     "51:second_pan 52:second_invert 53:second_delay 54:align 55:built_in "},
};

static const LilvPort* port_at(const Host* host, uint32_t index)
{
    return lilv_plugin_get_port_by_index(host->plugin, index);
}

static const char* symbol_at(const Host* host, uint32_t index)
{
    return lilv_node_as_string(lilv_port_get_symbol(host->plugin, port_at(host, index)));
}

START_TEST(indices_and_symbols_are_frozen)
{
    Host* host = host_open(released[_i][0], HOST_LIVE);
    char actual[1024] = "";
    for (uint32_t index = 0; index < lilv_plugin_get_num_ports(host->plugin); ++index) {
        const size_t used = strlen(actual);
        snprintf(actual + used, sizeof actual - used, "%u:%s ", index, symbol_at(host, index));
    }
    char expected[1024];
    snprintf(expected, sizeof expected, "%s%s", controls, released[_i][1]);
    ck_assert_str_eq(actual, expected);
    host_close(host);
}
END_TEST

START_TEST(the_turtle_and_the_code_agree)
{
    Host* host = host_open(BF_URI_MONO, HOST_LIVE);
    float minimum[128];
    float maximum[128];
    ck_assert_uint_le(host->variant->port_count, 128);
    lilv_plugin_get_port_ranges_float(host->plugin, minimum, maximum, NULL);
    LilvNode* input = lilv_new_uri(host->world, LV2_CORE__InputPort);
    LilvNode* integer = lilv_new_uri(host->world, LV2_CORE__integer);
    for (BfParameter parameter = BF_FIRST_INPUT; parameter < BF_PARAM_COUNT; ++parameter) {
        const BfParameterInfo* info = &bf_parameters[parameter];
        const uint32_t index = bf_variant_index(host->variant, parameter);
        if (index == BF_NO_INDEX) {
            continue;
        }
        ck_assert_str_eq(symbol_at(host, index), info->symbol);
        ck_assert_float_eq(minimum[index], info->floor > 0 ? info->floor : info->minimum);
        ck_assert_float_eq(maximum[index], fmaxf(info->maximum, info->host_initial));
        ck_assert(lilv_port_has_property(host->plugin, port_at(host, index), integer) ==
                  (info->scale >= BF_SCALE_INTEGER));
        ck_assert(lilv_port_is_a(host->plugin, port_at(host, index), input) ==
                  (parameter < BF_FIRST_OUTPUT));
        ck_assert(parameter >= BF_FIRST_OUTPUT ||
                  bf_parameter_clamp(parameter, host->controls[parameter]) == info->initial);
    }
    ck_assert_uint_eq(lilv_plugin_get_latency_port_index(host->plugin),
                      bf_variant_index(host->variant, BF_PARAM_LATENCY));
    LilvNodes* required = lilv_plugin_get_required_features(host->plugin);
    ck_assert_uint_eq(lilv_nodes_size(required), 0);
    lilv_nodes_free(required);
    lilv_node_free(integer);
    lilv_node_free(input);
    host_close(host);
}
END_TEST

START_TEST(any_value_on_any_control_is_survived)
{
    static const float values[] = {NAN, INFINITY, -INFINITY, -1e30F, 0.5F, 0};
    BfResponse* response = write_filter("a.wav", &bf_variants[0], 500);
    Host* host = host_open(BF_URI_MONO, HOST_EXPORTING);
    choose_file(host, "a.wav");
    for (BfParameter port = BF_FIRST_INPUT; port < BF_FIRST_OUTPUT; ++port) {
        // The largest back end would start a driver, which is for another test.
        for (size_t v = 0; v < sizeof values / sizeof *values && port != BF_PARAM_BACKEND; ++v) {
            host->controls[port] = values[v];
            host_settle(host);
            ck_assert_float_finite(peak_for_noise(host));
        }
        host->controls[port] = bf_parameters[port].initial;
    }
    host_settle(host);
    host_reactivate(host);
    assert_plays(host, response);
    host_close(host);
    bf_response_free(response);
}
END_TEST

START_TEST(a_rate_past_the_limits_is_refused)
{
    Host* host = host_open(BF_URI_MONO, HOST_LIVE);
    const LV2_Feature* features[] = {&(LV2_Feature){LV2_URID__map, &host->map},
                                     &(LV2_Feature){LV2_LOG__log, &host->logger}, NULL};
    ck_assert_ptr_null(lilv_plugin_instantiate(host->plugin, 4000, features));
    assert_mentions(host->log, "4000 Hz");
    host_close(host);
}
END_TEST

void add_port_tests(TCase* tests)
{
    tcase_add_loop_test(tests, indices_and_symbols_are_frozen, 0,
                        sizeof released / sizeof *released);
    tcase_add_test(tests, the_turtle_and_the_code_agree);
    tcase_add_test(tests, any_value_on_any_control_is_survived);
    tcase_add_test(tests, a_rate_past_the_limits_is_refused);
}
