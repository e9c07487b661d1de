// The table of parameters, as a program outside the project sees it.
#include <binfold.h>

#include <check.h>
#include <math.h>
#include <string.h>

void add_tests(TCase* tests);

static BinfoldValues values;

static void set_up(void)
{
    binfold_default_values(&values);
}

static void assert_round_trip(BinfoldParam param, double value)
{
    BinfoldValues given = values;
    given.of[param] = value;
    char text[64];
    binfold_param_print(param, &given, text, sizeof text);
    BinfoldValues read = values;
    BinfoldError error;
    ck_assert_msg(binfold_param_parse(param, text, &read, &error) == BINFOLD_OK, "%s: %s",
                  binfold_param_info(param)->symbol, error.message);
    ck_assert(read.of[param] == value);
}

START_TEST(each_has_two_names_and_prints_what_it_parses)
{
    const BinfoldParam param = (BinfoldParam)_i;
    const BinfoldParamInfo* info = binfold_param_info(param);
    ck_assert_int_eq(binfold_param_find(info->symbol), param);
    ck_assert_int_eq(binfold_param_find(info->option), param);
    ck_assert(values.of[param] == info->initial);
    assert_round_trip(param, info->initial);
    assert_round_trip(param, info->minimum);
    assert_round_trip(param, info->maximum);
    for (const BinfoldWord* word = info->words; word->word; ++word) {
        assert_round_trip(param, word->value);
    }
}
END_TEST

static const struct {
    const char* name;
    const char* text;
    const char* cause;
} refusals[] = {
    {"decay", "5", "from 10 to 200"},
    {"wet", "nan", "or off"},
    {"trim-start", "", "not a number"},
    {"threads", "1.5", "whole number"},
    {"phase", "1", "minimum or linear"},
    {"layout", "packed:0", "from 1 to 256"},
    {"layout", "packed:257", "from 1 to 256"},
    {"low-shelf", "3:", "not a number"},
    {"speakers", "6.1", "7.1.4"},
    {"reverse", "yes", "off, on"},
};

START_TEST(a_wrong_value_names_its_cause_and_changes_nothing)
{
    const BinfoldParam param = binfold_param_find(refusals[_i].name);
    BinfoldValues read = values;
    BinfoldError error;
    ck_assert_int_eq(binfold_param_parse(param, refusals[_i].text, &read, &error),
                     BINFOLD_BAD_ARGUMENT);
    ck_assert_msg(strstr(error.message, refusals[_i].cause), "%s", error.message);
    ck_assert_int_eq(error.param, param);
    ck_assert_mem_eq(&read, &values, sizeof values);
}
END_TEST

START_TEST(some_values_have_a_second_part_or_are_a_list)
{
    ck_assert(binfold_param_parse(BINFOLD_PARAM_LOW_SHELF, "-3:90", &values, NULL) == BINFOLD_OK);
    ck_assert(values.of[BINFOLD_PARAM_LOW_SHELF] == -3 &&
              values.of[BINFOLD_PARAM_LOW_SHELF_HZ] == 90);
    ck_assert(binfold_param_parse(BINFOLD_PARAM_LAYOUT, "packed:256", &values, NULL) == BINFOLD_OK);
    ck_assert(values.of[BINFOLD_PARAM_PACKED_INPUTS] == 256);
    char text[64];
    for (const char* const* given = (const char*[]){"30,-30,lfe", "quad", NULL}; *given; ++given) {
        ck_assert(binfold_param_parse(BINFOLD_PARAM_SPEAKERS, *given, &values, NULL) == BINFOLD_OK);
        binfold_param_print(BINFOLD_PARAM_SPEAKERS, &values, text, sizeof text);
        ck_assert_str_eq(text, *given);
    }
    ck_assert_int_eq(binfold_param_find("loudness"), BINFOLD_PARAM_NONE);
    ck_assert(!binfold_param_info(BINFOLD_PARAM_NONE) && !binfold_param_info(BINFOLD_PARAM_COUNT));
}
END_TEST

START_TEST(shaping_refuses_a_value_out_of_range)
{
    const BinfoldParam param = (BinfoldParam)(1 + _i / 2);
    values.of[param] = _i % 2 ? NAN : binfold_param_info(param)->maximum + 1;
    BinfoldFilter* filter = NULL;
    ck_assert(binfold_filter_load(&(BinfoldRequest){.size = sizeof(BinfoldRequest)}, &filter,
                                  NULL) == BINFOLD_OK);
    BinfoldError error;
    ck_assert_int_eq(binfold_filter_shape(&filter, &values, &error), BINFOLD_BAD_ARGUMENT);
    ck_assert(!filter && error.param == param);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_loop_test(tests, each_has_two_names_and_prints_what_it_parses, 1,
                        BINFOLD_PARAM_COUNT);
    tcase_add_loop_test(tests, a_wrong_value_names_its_cause_and_changes_nothing, 0,
                        sizeof refusals / sizeof *refusals);
    tcase_add_test(tests, some_values_have_a_second_part_or_are_a_list);
    tcase_add_loop_test(tests, shaping_refuses_a_value_out_of_range, 0,
                        2 * (BINFOLD_PARAM_COUNT - 1));
}
