#include "cli/json.h"
#include "cli/message.h"
#include "tests/support/suite.h"

#include <math.h>
#include <stdlib.h>

static const struct {
    const char* bytes;
    const char* shown;
    const char* json;
} cases[] = {
    {"a \"b\" \\", "a \"b\" \\", "\"a \\\"b\\\" \\\\\""},
    {"\xC3\xA9\xE9\x9F\xB3\xF0\x9F\x8E\xB5", "\xC3\xA9\xE9\x9F\xB3\xF0\x9F\x8E\xB5",
     "\"\xC3\xA9\xE9\x9F\xB3\xF0\x9F\x8E\xB5\""},
    {"\033[\n\x7F", "\\x1b[\\x0a\\x7f", "\"\\u001b[\\u000a\\u007f\""},
    {"\xC2\x9B", "\\xc2\\x9b", "\"\\u009b\""},          // a terminal's one-character CSI
    {"\xE2\x80\xA8", "\\xe2\\x80\\xa8", "\"\\u2028\""}, // line separator
    {"\xC0\xAF", "\\xc0\\xaf", "\"\\ufffd\\ufffd\""},   // overlong
    {"\xED\xA0\x80", "\\xed\\xa0\\x80", "\"\\ufffd\\ufffd\\ufffd\""},                 // a surrogate
    {"\xF4\x90\x80\x80", "\\xf4\\x90\\x80\\x80", "\"\\ufffd\\ufffd\\ufffd\\ufffd\""}, // too high
    {"x\xE9\x9F", "x\\xe9\\x9f", "\"x\\ufffd\\ufffd\""},                              // cut short
};

static char* written;
static size_t written_size;

static FILE* start_writing(void)
{
    return open_memstream(&written, &written_size);
}

static void assert_written(FILE* stream, const char* expected)
{
    fclose(stream);
    ck_assert_str_eq(written, expected);
    free(written);
}

START_TEST(any_bytes_become_text)
{
    FILE* stream = start_writing();
    cli_write_escaped(stream, cases[_i].bytes);
    assert_written(stream, cases[_i].shown);

    CliJson json = {.stream = start_writing()};
    cli_json_string(&json, NULL, cases[_i].bytes);
    assert_written(json.stream, cases[_i].json);
}
END_TEST

START_TEST(each_document_is_a_line)
{
    CliJson json = {.stream = start_writing()};
    cli_json_begin_object(&json, NULL);
    cli_json_begin_array(&json, "none");
    cli_json_end_array(&json);
    cli_json_begin_array(&json, "some");
    cli_json_number(&json, NULL, -0.25);
    cli_json_number(&json, NULL, -INFINITY);
    cli_json_count(&json, NULL, UINT64_MAX);
    cli_json_string(&json, NULL, NULL);
    cli_json_end_array(&json);
    cli_json_bool(&json, "yes", true);
    cli_json_end_object(&json);
    cli_json_begin_object(&json, NULL);
    cli_json_end_object(&json);
    assert_written(json.stream,
                   "{\"none\": [], \"some\": [-0.25, null, 18446744073709551615, null], "
                   "\"yes\": true}\n{}\n");
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_loop_test(tests, any_bytes_become_text, 0, sizeof cases / sizeof *cases);
    tcase_add_test(tests, each_document_is_a_line);
}
