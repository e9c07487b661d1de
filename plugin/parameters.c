#include "plugin/parameters.h"

#include <math.h>
#include <string.h>

float bf_parameter_clamp(BfParameter parameter, float value)
{
    const BfParameterInfo* info = &bf_parameters[parameter];
    // To a script, 0 is the obvious way to say "no high cut", and must not become the deepest one.
    if (isnan(value) || (parameter == BF_PARAM_HIGHCUT && value <= 0)) {
        return info->initial;
    }
    value = fminf(fmaxf(value, info->minimum), info->maximum);
    return info->scale >= BF_SCALE_INTEGER ? roundf(value) : value;
}

const BfVariant* bf_variant_find(const char* uri)
{
    for (uint32_t i = 0; i < BF_VARIANT_COUNT; ++i) {
        if (strcmp(uri, bf_variants[i].uri) == 0) {
            return &bf_variants[i];
        }
    }
    return NULL;
}

BfPort bf_variant_port(const BfVariant* variant, uint32_t index)
{
    return index < variant->port_count ? variant->ports[index] : (BfPort){BF_PORT_NONE, 0};
}

uint32_t bf_variant_index(const BfVariant* variant, BfParameter parameter)
{
    for (uint32_t index = 0; index < variant->port_count; ++index) {
        const BfPort* port = &variant->ports[index];
        if (port->kind == BF_PORT_PARAMETER && port->which == parameter) {
            return index;
        }
    }
    return BF_NO_INDEX;
}
