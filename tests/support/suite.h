// What every Check suite shares: main(), and a seed that is printed and can be replayed.
#pragma once

#include "dsp/base/status.h"
#include "tests/support/random.h"

#include <check.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

// Each suite defines this, and adds its tests to `tests`. Each test runs in its own process.
void add_tests(TCase* tests);

// For add_tests(): returns `condition`, and if that is true lists `tests` in CTest's summary.
// The build defines IS_SANITIZED and IS_UNDER_TSAN as 0 or 1.
bool skip_if(bool condition, const char* tests, const char* why);

// Fails the test with the library's own message. `call` fills the BfError that `error` names.
#define assert_ok(call, error) ck_assert_msg((call) == BF_OK, "%s", (error).message)

// Fails on a null `text` too.
#define assert_mentions(text, part)                                                                \
    do {                                                                                           \
        const char* whole_ = (text);                                                               \
        const char* part_ = (part);                                                                \
        ck_assert_msg(whole_&& strstr(whole_, part_), "no \"%s\" in \"%s\"", part_,                \
                      whole_ ? whole_ : "");                                                       \
    } while (0)
