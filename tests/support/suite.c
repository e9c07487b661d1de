#include "tests/support/suite.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define ALL_SKIPPED 77

static bool has_skipped;

bool skip_if(bool condition, const char* tests, const char* why)
{
    if (condition) {
        has_skipped = true;
        printf("Skipped %s: %s\n", tests, why);
        fflush(stdout);
        const char* path = getenv("BINFOLD_SKIPPED");
        FILE* notes = path ? fopen(path, "a") : NULL;
        if (notes) {
            fprintf(notes, "\t%s, %s: %s\n", program_invocation_short_name, tests, why);
            fclose(notes);
        }
    }
    return condition;
}

int main(void)
{
    printf("BINFOLD_SEED=%" PRIu64 "\n", test_seed());
    fflush(stdout);

    TCase* tests = tcase_create("all");
    tcase_set_timeout(tests, 240);
    add_tests(tests);
    Suite* suite = suite_create(program_invocation_short_name);
    suite_add_tcase(suite, tests);

    SRunner* runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const int failed = srunner_ntests_failed(runner);
    const int run = srunner_ntests_run(runner);
    srunner_free(runner);
    if (!run && has_skipped) {
        return ALL_SKIPPED;
    }
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
