#include "dsp/base/arena.h"
#include "tests/support/suite.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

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

// Each is given up and made again many times, with a size that may outgrow what it expected.
START_TEST(small_arenas_share_pages_and_find_zeros_where_others_were)
{
    Random random = random_new(0);
    BfArena arenas[PIECES] = {0};
    unsigned char* pieces[PIECES] = {0};
    size_t sizes[PIECES];
    for (size_t turn = 0; turn < 10 * PIECES; ++turn) {
        const size_t a = turn < PIECES ? turn : random_below(&random, PIECES);
        ck_assert(!pieces[a] ||
                  (pieces[a][0] == a + 1 && memcmp(pieces[a], pieces[a] + 1, sizes[a] - 1) == 0));
        bf_arena_free(&arenas[a]);
        arenas[a].expected = 100000;
        sizes[a] = 1 + random_below(&random, turn < 2 ? 100000 : turn % 16 ? 300000 : 3000000);
        pieces[a] = bf_arena_take(&arenas[a], sizes[a], 1);
        ck_assert(pieces[a] && pieces[a][0] == 0 &&
                  memcmp(pieces[a], pieces[a] + 1, sizes[a] - 1) == 0);
        memset(pieces[a], (int)a + 1, sizes[a]);
        ck_assert(turn != 1 ||
                  (uintptr_t)pieces[0] / BF_HUGE_PAGE == (uintptr_t)pieces[1] / BF_HUGE_PAGE);
    }
    for (size_t a = 0; a < PIECES; ++a) {
        bf_arena_free(&arenas[a]);
    }
    for (size_t a = 0; a < PIECES; ++a) {
        unsigned char* page = pieces[a] - (uintptr_t)pieces[a] % (size_t)getpagesize();
        ck_assert_msg(msync(page, 1, MS_ASYNC) != 0, "a page has outlived its last arena");
    }
}
END_TEST

void add_tests(TCase* tests)
{
    tcase_add_test(tests, pieces_are_aligned_zeros_that_do_not_overlap);
    tcase_add_test(tests, small_arenas_share_pages_and_find_zeros_where_others_were);
}
