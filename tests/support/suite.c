#include "tests/support/suite.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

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
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
