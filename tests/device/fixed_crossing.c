// The stand-in claims fixed costs, but opening it adds the time that its helper took to answer, and
// some for a busy machine. The linker routes that call through here, so that what
// `auto` chooses does not depend on the machine.
#include "dsp/device/helper.h"

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
__typeof__(bf_helper_open) __real_bf_helper_open;
__typeof__(bf_helper_open) __wrap_bf_helper_open;

BfStatus __wrap_bf_helper_open(BfHelper* helper, const BfOpenclInfo* info, BfError* error)
{
    const BfStatus status = __real_bf_helper_open(helper, info, error);
    helper->findings.costs.round_trip = 1e-3;
    helper->findings.costs.host_job = 2e-5;
    return status;
}
// NOLINTEND(bugprone-reserved-identifier)
