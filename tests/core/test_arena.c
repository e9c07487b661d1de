#include "dsp/base/arena.h"
#include "tests/support/suite.h"

#include <string.h>

#define MEBIBYTE ((size_t)1 << 20)

enum {
    PIECES = 24
};

// Sizes lie at and around each half of a huge page, where a block's shape changes.
START_TEST(pieces_are_aligned_zeros_that_do_not_overlap)
{
    Random random = random_new(0);
    BfArena arena = {0};
    unsigned char* pieces[PIECES];
    size_t sizes[PIECES];
    for (size_t p = 0; p < PIECES; ++p) {
        const size_t large = (p / 4 + 1) * MEBIBYTE - p % 4 * 64;
        sizes[p] = p % 4 == 3 ? 1 + random_below(&random, 100000) : large;
        pieces[p] = bf_arena_take(&arena, sizes[p], 1);
        ck_assert_ptr_nonnull(pieces[p]);
        ck_assert_uint_eq((uintptr_t)pieces[p] % 64, 0);
        ck_assert(pieces[p][0] == 0 && memcmp(pieces[p], pieces[p] + 1, sizes[p] - 1) == 0);
        memset(pieces[p], (int)p + 1, sizes[p]);
    }
    for (size_t p = 0; p < PIECES; ++p) {
        ck_assert(pieces[p][0] == p + 1 && memcmp(pieces[p], pieces[p] + 1, sizes[p] - 1) == 0);
    }
    bf_arena_free(&arena);
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_test(tests, pieces_are_aligned_zeros_that_do_not_overlap);
}
