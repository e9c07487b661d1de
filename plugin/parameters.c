#include "plugin/parameters.h"

#include <math.h>
#include <string.h>

static float nearest_option(const BfOption* options, float value)
{
    float nearest = options->value;
    for (; options->name; ++options) {
        if (fabsf(options->value - value) < fabsf(nearest - value)) {
            nearest = options->value;
        }
    }
    return nearest;
}

float bf_parameter_clamp(BfParameter parameter, float value)
{
    const BfParameterInfo* info = &bf_parameters[parameter];
    // To a script, 0 is the obvious way to say "no high cut", and must not become the deepest one.
    if (isnan(value) || (parameter == BF_PARAM_HIGHCUT && value <= 0)) {
        return info->initial;
    }
    if (info->scale == BF_SCALE_TOGGLE) {
        return value > 0 ? 1 : 0;
    }
    if (info->floor > 0 &&
        (value <= info->floor || (value > info->maximum && info->host_initial > info->maximum))) {
        return 0;
    }
    value = fminf(fmaxf(value, info->minimum), info->maximum);
    // Not for every choice: Buffer takes any number of frames.
    if (parameter == BF_PARAM_SLOPE) {
        return nearest_option(info->options, value);
    }
    return info->scale >= BF_SCALE_INTEGER ? roundf(value) : value;
}

double bf_parameter_meaning(BfParameter parameter, float value)
{
    const BfParameterInfo* info = &bf_parameters[parameter];
    value = bf_parameter_clamp(parameter, value);
    const BinfoldParamInfo* core = binfold_param_info(info->param);
    if (value == info->special) {
        return core->words->value;
    }
    return core ? fmax(value, core->minimum) : value;
}

float bf_parameter_value(BfParameter parameter, const BinfoldValues* values)
{
    const BfParameterInfo* info = &bf_parameters[parameter];
    const double value = values->of[info->param];
    const bool is_special =
        !isnan(info->special) && value == binfold_param_info(info->param)->words->value;
    return is_special ? info->special : (float)value;
}

BinfoldValues bf_initial_values(const BfVariant* variant)
{
    BinfoldValues values;
    binfold_default_values(&values);
    for (const BfPort* port = variant->ports; port < variant->ports + variant->port_count; ++port) {
        const BfParameterInfo* info =
            &bf_parameters[port->kind == BF_PORT_PARAMETER ? port->which : 0];
        if (info->is_saved) {
            values.of[info->param] = bf_parameter_meaning(port->which, info->initial);
        }
    }
    return values;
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
