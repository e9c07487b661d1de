#include "tests/device/control.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

Control* control_open(void)
{
    const char* path = getenv(CONTROL_VARIABLE);
    const int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0 || ftruncate(file, sizeof(Control))) {
        abort();
    }
    Control* control = mmap(NULL, sizeof *control, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (control == MAP_FAILED) {
        abort();
    }
    close(file);
    return control;
}

bool control_says(const Control* control, const char* fault)
{
    return strncmp(control->fault, fault, sizeof control->fault) == 0;
}

void control_hang_on(Control* control, const char* fault)
{
    if (control_says(control, fault)) {
        ++control->hanging;
        while (control_says(control, fault)) {
            poll(NULL, 0, 10);
        }
    }
}

void control_abort_on(const Control* control, const char* fault)
{
    if (control_says(control, fault)) {
        prctl(PR_SET_DUMPABLE, 0UL);
        signal(SIGABRT, SIG_DFL);
        abort();
    }
}
