#include "helpers/sofa/variable.h"

#include <math.h>
#include <netcdf.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char letters[AXIS_COUNT + 1] = "MRECN";

static BfStatus refuse(int cause, const char* name, BfError* error)
{
    return BF_FAIL(error, BF_BAD_FILE, "the SOFA file is damaged: %s cannot be read (%s)", name,
                   nc_strerror(cause));
}

BfStatus variable_find(int file, const char* name, const char* axes, Variable* variable,
                       BfError* error)
{
    *variable = (Variable){.count = 1, .lengths = {1, 1, 1, 1, 1}};
    int dimensions[NC_MAX_VAR_DIMS];
    int rank = 0;
    int cause = nc_inq_varid(file, name, &variable->id);
    if (cause == NC_ENOTVAR) {
        return BF_OK;
    }
    cause = cause ? cause : nc_inq_var(file, variable->id, NULL, NULL, &rank, dimensions, NULL);
    while (!cause && rank-- > 0) {
        char letter[NC_MAX_NAME + 1] = "";
        size_t length = 0;
        cause = nc_inq_dim(file, dimensions[rank], letter, &length);
        if (cause || length == 1) {
            continue;
        }
        const char* known =
            strlen(letter) == 1 && strchr(axes, *letter) ? strchr(letters, *letter) : NULL;
        if (!known || variable->strides[known - letters] || !length) {
            return BF_FAIL(error, BF_BAD_FILE, "%s cannot have an axis '%.20s' of length %zu", name,
                           letter, length);
        }
        variable->lengths[known - letters] = length;
        variable->strides[known - letters] = variable->count;
        if (__builtin_mul_overflow(variable->count, length, &variable->count) ||
            variable->count > SIZE_MAX / sizeof(double)) {
            return BF_FAIL(error, BF_OVER_LIMIT, "%s is too large for any memory", name);
        }
    }
    variable->exists = !cause;
    return cause ? refuse(cause, name, error) : BF_OK;
}

// netCDF gives what was never written as a value of its own, which is the same in both widths.
static bool is_missing(double value)
{
    return value == NC_FILL_DOUBLE;
}

BfStatus variable_read(int file, const char* name, const char* axes, const Variable* like,
                       Variable* variable, BfError* error)
{
    const BfStatus status = variable_find(file, name, axes, variable, error);
    if (status != BF_OK || !variable->exists) {
        return status;
    }
    for (Axis axis = 0; axis < AXIS_COUNT; ++axis) {
        const size_t length = variable->lengths[axis];
        const bool fits = axis == AXIS_COORDINATE ? length == (strchr(axes, 'C') ? 3 : 1)
                                                  : length == 1 || length == like->lengths[axis];
        if (!fits) {
            return BF_FAIL(error, BF_BAD_FILE, "%s does not fit the filters along its axis %c",
                           name, letters[axis]);
        }
    }
    variable->values = calloc(variable->count, sizeof(double));
    if (!variable->values) {
        return BF_FAIL_MEMORY(error);
    }
    const int cause = nc_get_var_double(file, variable->id, variable->values);
    for (size_t v = 0; v < variable->count; ++v) {
        variable->values[v] = is_missing(variable->values[v]) ? NAN : variable->values[v];
    }
    return cause ? refuse(cause, name, error) : BF_OK;
}

BfStatus variable_read_floats(int file, const char* name, const Variable* variable, float** values,
                              BfError* error)
{
    float* floats = *values = calloc(variable->count, sizeof **values);
    if (!floats) {
        return BF_FAIL_MEMORY(error);
    }
    const int cause = nc_get_var_float(file, variable->id, floats);
    for (size_t v = 0; v < variable->count; ++v) {
        floats[v] = is_missing(floats[v]) ? NAN : floats[v];
    }
    return cause ? refuse(cause, name, error) : BF_OK;
}

double variable_at(const Variable* variable, size_t measurement, size_t emitter, size_t across)
{
    const size_t* strides = variable->strides;
    return variable
        ->values[measurement * strides[AXIS_MEASUREMENT] + emitter * strides[AXIS_EMITTER] +
                 across * (strides[AXIS_RECEIVER] + strides[AXIS_COORDINATE])];
}

// Writers store text as characters, or as one string.
void read_attribute(int file, int variable, const char* name, char* text, size_t size)
{
    nc_type type = NC_NAT;
    size_t length = 0;
    char* string = NULL;
    memset(text, 0, size);
    nc_inq_att(file, variable, name, &type, &length);
    if (type == NC_CHAR && length < size) {
        nc_get_att_text(file, variable, name, text);
    } else if (type == NC_STRING && length == 1 &&
               nc_get_att_string(file, variable, name, &string) == NC_NOERR) {
        snprintf(text, size, "%s", string ? string : "");
        nc_free_string(1, &string);
    }
}
