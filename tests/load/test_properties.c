// Seeded random files: well-formed ones give their taps, and damaged ones break no promise.
#include "tests/load/contract.h"
#include "tests/load/files.h"

#include "tests/support/failing_memory.h"
#include "tests/support/signals.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROUNDS = 100,
    MOST_ROWS = 12,
    PORTS = 3,
    TEXT_BYTES = 4096,
};

#define PICK(random, choices) ((choices)[random_below((random), COUNT(choices))])

// Saves ASCII text as it is, or as UTF-16 or UTF-32 of either byte order.
static void save_encoded(Random* random, const char* name, const char* text)
{
    static const size_t widths[] = {1, 1, 2, 4};
    const size_t width = PICK(random, widths);
    const bool is_big_endian = random_below(random, 2);
    const bool has_mark = width > 1;
    uint8_t bytes[4 * TEXT_BYTES];
    size_t size = 0;
    for (size_t c = !has_mark; c <= strlen(text); ++c) {
        const uint32_t unit = c ? (uint8_t)text[c - 1] : 0xFEFF;
        for (size_t b = 0; b < width; ++b) {
            bytes[size++] = (uint8_t)(unit >> 8 * (is_big_endian ? width - 1 - b : b));
        }
    }
    save_bytes(name, bytes, size);
}

// Returns the number of rows.
static uint32_t write_table(Random* random, float taps[PORTS][MOST_ROWS], char* text)
{
    static const char* const starts[] = {"", "Left Centre Right\n", "# 3 ways\n\n", "* 1\n"};
    static const char* const separators[] = {" ", "\t", ";", " ; ", ", ", ","};
    static const char* const ends[] = {"\n", "\r\n", "\r", ",\n", " // 1.5\n", "\n\n", "\n# 2,5\n"};
    const char* separator = PICK(random, separators);
    const bool decimal_commas = strcmp(separator, ",") != 0 && random_below(random, 2);
    const uint32_t rows = 2 + random_below(random, MOST_ROWS - 1);
    text += sprintf(text, "%s", PICK(random, starts));
    for (uint32_t v = 0; v < rows * PORTS; ++v) {
        const float tap = ldexpf(random_sample(random), -(int)random_below(random, 30));
        taps[v % PORTS][v / PORTS] = tap;
        const int length = sprintf(text, random_below(random, 2) ? "%.9g" : "%+.12E", tap);
        if (decimal_commas && strchr(text, '.')) {
            *strchr(text, '.') = ',';
        }
        text += length;
        text += sprintf(text, "%s", (v + 1) % PORTS ? separator : PICK(random, ends));
    }
    return rows;
}

START_TEST(any_table_gives_its_taps)
{
    Random random = random_new(1);
    for (int round = 0; round < ROUNDS; ++round) {
        float taps[PORTS][MOST_ROWS];
        char text[TEXT_BYTES];
        const uint32_t rows = write_table(&random, taps, text);
        save_encoded(&random, "ir", text);
        // Gaps may part channels, and commas may carry a list on, unless a layout says otherwise.
        const bool is_plain = !strstr(text, "\n\n") && !strstr(text, "\n#") && !strstr(text, ",\n");
        BfLoaded* loaded =
            load_ok("ir", (Loading){.layout.kind = is_plain ? BF_LAYOUT_AUTO : BF_LAYOUT_PARALLEL});
        for (uint32_t c = 0; c < PORTS; ++c) {
            assert_taps(loaded, c, c, taps[c], rows);
        }
        bf_loaded_free(loaded);
    }
}
END_TEST

// Its entries read "ir.wav", of 2 channels and 8 frames. Every sum is exact in floats.
static void write_config(Random* random, float taps[PORTS][PORTS][MOST_ROWS], char* text)
{
    memset(taps, 0, sizeof(float[PORTS][PORTS][MOST_ROWS]));
    text += sprintf(text, "/convolver/new %d %d 64 %d\r\n", PORTS, PORTS, MOST_ROWS);
    for (uint32_t lines = 1 + random_below(random, 20); lines; --lines) {
        const uint32_t input = random_below(random, PORTS);
        const uint32_t output = random_below(random, PORTS);
        const float gain = (float)random_below(random, 16) / 4 - 2;
        const uint32_t delay = random_below(random, MOST_ROWS);
        const uint32_t offset = random_below(random, 8);
        const uint32_t length = random_below(random, 9 - offset);
        const uint32_t channel = random_below(random, 3); // 0 is a dirac
        text += sprintf(text, "/impulse/%s %u %u %g %u", channel ? "read" : "dirac", input + 1,
                        output + 1, gain, delay);
        text += channel ? sprintf(text, " %u %u %u ir.wav\n", offset, length, channel)
                        : sprintf(text, "\n");
        const uint32_t count = !channel ? 1 : length ? length : 8 - offset;
        for (uint32_t t = 0; t < count && delay + t < MOST_ROWS; ++t) {
            taps[input][output][delay + t] +=
                gain * (channel ? numbered_tap(channel - 1, offset + t) : 1);
        }
    }
}

START_TEST(any_config_gives_the_sum_of_its_entries)
{
    Random random = random_new(2);
    save_numbered("ir.wav", 48000, 2, 8);
    for (int round = 0; round < ROUNDS; ++round) {
        float taps[PORTS][PORTS][MOST_ROWS];
        char text[TEXT_BYTES];
        write_config(&random, taps, text);
        save_encoded(&random, "config", text);
        BfLoaded* loaded = load_ok("config", (Loading){0});
        bool are_equal = true;
        for (uint32_t p = 0; p < PORTS * PORTS; ++p) {
            const BfFir* fir = filter_on(loaded, p / PORTS, p % PORTS);
            for (uint32_t t = 0; t < MOST_ROWS; ++t) {
                const float tap = fir && t < fir->length ? fir->taps[t] : 0;
                are_equal &= tap == taps[p / PORTS][p % PORTS][t];
            }
        }
        ck_assert_msg(are_equal, "%s", text);
        bf_loaded_free(loaded);
    }
}
END_TEST

START_TEST(damage_breaks_no_promise)
{
    // There is no slash among these, so a damaged name stays inside the test's folder.
    static const char damage[] = "0123456789-+.,;eE \t\r\n\"'#*=b\x80\xFF";
    Random random = random_new(3);
    save_numbered("ir.wav", 48000, 2, 8);
    for (int round = 0; round < 4 * ROUNDS; ++round) {
        float taps[PORTS][PORTS][MOST_ROWS];
        char text[TEXT_BYTES];
        if (round % 2) {
            write_config(&random, taps, text);
        } else {
            write_table(&random, taps[0], text);
        }
        const uint32_t size = 1 + random_below(&random, (uint32_t)strlen(text));
        for (uint32_t hits = random_below(&random, 4); hits; --hits) {
            const char byte = PICK(&random, damage);
            text[random_below(&random, size)] = byte;
        }
        save_bytes("damaged", text, size);
        const char* name = "damaged";
        const char* broken = broken_contract(&(Loading){.files = &name, .file_count = 1});
        ck_assert_msg(!broken, "round %d: %s", round, broken);
    }
}
END_TEST

static BfStatus load_and_reshape(long allocations)
{
    const BinfoldStep steps[] = {{BINFOLD_STEP_FILE, "test.conf"},
                                 {BINFOLD_STEP_PRESET, "crossfeed"}};
    BinfoldValues values;
    binfold_default_values(&values);
    values.of[BINFOLD_PARAM_REVERSE] = 1;
    BinfoldFilter* plain = NULL;
    allocations_left = allocations;
    BfStatus status = binfold_filter_load(
        &(BinfoldRequest){sizeof(BinfoldRequest), steps, 2, .rate = 48000}, &plain, NULL);
    BinfoldFilter* shaped = binfold_filter_ref(plain);
    status = status != BF_OK ? status : binfold_filter_shape(&shaped, &values, NULL);
    binfold_filter_unref(plain);
    binfold_filter_unref(shaped);
    return status;
}

// The sanitizer build also shows that no failure leaks.
START_TEST(each_allocation_may_fail)
{
    save_numbered("ir.wav", 44100, 2, 8);
    save_bytes("ir.txt",
               "\xFF\xFE"
               "1\0\n\0",
               6);
    save_text("test.conf",
              "/jack/client a\n/input/name 1 b c\n/cd .\n/design/delay 1\n"
              "/impulse/read 1 1 1 0 0 0 1 ir.wav\n/impulse/read 2 2 1 0 0 0 1 ir.txt\n"
              "/then eq.txt\n");
    save_text("eq.txt", "Filter: ON PK Fc 9000 Hz Gain 30 dB Q 1\nConvolution: h.c\n");
    save_text("h.c", "{0.5, 0.25}");
    long failures = 0;
    for (long allocations = 0;; ++allocations) {
        const BfStatus status = load_and_reshape(allocations);
        const bool none_failed = allocations_left >= 0;
        allocations_left = -1;
        ck_assert(status == BF_OK || (status == BF_NO_MEMORY && !none_failed));
        failures += status == BF_NO_MEMORY;
        if (none_failed) {
            break;
        }
    }
    ck_assert_int_gt(failures, 50);
}
END_TEST

void add_tests(TCase* tests)
{
    use_empty_folders(tests);
    tcase_add_test(tests, any_table_gives_its_taps);
    tcase_add_test(tests, any_config_gives_the_sum_of_its_entries);
    tcase_add_test(tests, damage_breaks_no_promise);
    tcase_add_test(tests, each_allocation_may_fail);
}
