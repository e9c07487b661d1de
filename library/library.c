// What the shared library adds to the core: it is a guest in any kind of program.
#include "dsp/base/fork.h"
#include "dsp/base/program.h"

__attribute__((constructor)) static void enter_process(void)
{
    bf_programs_are_quiet = true;
    bf_follow_forks();
}
