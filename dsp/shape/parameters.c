#include "dsp/shape/parameters.h"

#include "dsp/base/number.h"
#include "dsp/spatial/rig.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

_Static_assert(BINFOLD_PARAM_COUNT * sizeof(double) <= offsetof(BinfoldValues, speakers),
               "BinfoldValues has room for every parameter");

const BinfoldParamInfo* binfold_param_info(BinfoldParam param)
{
    const bool exists = param > BINFOLD_PARAM_NONE && param < BINFOLD_PARAM_COUNT;
    return exists ? &bf_param_rows[param].info : NULL;
}

BinfoldParam binfold_param_find(const char* name)
{
    BF_EACH_PARAM (param) {
        const BinfoldParamInfo* info = &bf_param_rows[param].info;
        if (name && (strcmp(name, info->symbol) == 0 || strcmp(name, info->option) == 0)) {
            return param;
        }
    }
    return BINFOLD_PARAM_NONE;
}

void binfold_default_values(BinfoldValues* values)
{
    if (!values) {
        return;
    }
    *values = (BinfoldValues){0};
    BF_EACH_PARAM (param) {
        values->of[param] = bf_param_rows[param].info.initial;
    }
}

const char* bf_param_word(BinfoldParam param, double value)
{
    const BinfoldWord* word = bf_param_rows[param].info.words;
    while (word->word && word->value != value) {
        ++word;
    }
    return word->word;
}

double bf_param_clamp(BinfoldParam param, double value)
{
    const BinfoldParamInfo* info = &bf_param_rows[param].info;
    if (bf_param_word(param, value)) {
        return value;
    }
    value = fmin(fmax(value, info->minimum), info->maximum);
    return info->kind == BINFOLD_NUMBER ? value : round(value);
}

BfStatus bf_check_values(const BinfoldValues* values, BinfoldScope from, BfError* error)
{
    if (!values || !memchr(values->speakers, 0, sizeof values->speakers)) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "`values` is null, or its `speakers` has no end");
    }
    BF_EACH_PARAM (param) {
        const BinfoldParamInfo* info = &bf_param_rows[param].info;
        const double value = values->of[param];
        if (info->scope >= from && (isnan(value) || bf_param_clamp(param, value) != value)) {
            bf_error_set(error, "%s cannot be %g: it goes from %.10g to %.10g", info->symbol, value,
                         info->minimum, info->maximum);
            if (error) {
                error->param = param;
            }
            return BF_BAD_ARGUMENT;
        }
    }
    return BF_OK;
}

static BfStatus refuse(const BinfoldParamInfo* info, const char* text, BfError* error)
{
    char words[256] = "";
    for (const BinfoldWord* word = info->words; word->word; ++word) {
        const size_t used = strlen(words);
        snprintf(words + used, sizeof words - used, "%s%s",
                 word[1].word ? ", "
                 : used       ? " or "
                              : ", or ",
                 word->word);
    }
    if (info->kind >= BINFOLD_CHOICE) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "'%.100s' is not %s", text, words + 2);
    }
    return BF_FAIL(error, BF_BAD_ARGUMENT, "'%.100s' is not a %snumber from %.10g to %.10g%s", text,
                   info->kind == BINFOLD_INTEGER ? "whole " : "", info->minimum, info->maximum,
                   words);
}

static BfStatus parse_one(BinfoldParam param, const char* text, double* value, BfError* error)
{
    const BinfoldParamInfo* info = &bf_param_rows[param].info;
    for (const BinfoldWord* word = info->words; word->word; ++word) {
        if (strcmp(text, word->word) == 0 || (word->value == -INFINITY && !strcmp(text, "-inf"))) {
            *value = word->value;
            return BF_OK;
        }
    }
    const bool is_number = info->kind == BINFOLD_NUMBER ||
                           (info->kind == BINFOLD_INTEGER && !text[strspn(text, "0123456789")]);
    const bool is_valid = is_number && bf_parse_number(text, value) && *value >= info->minimum &&
                          *value <= info->maximum;
    return is_valid ? BF_OK : refuse(info, text, error);
}

static BfStatus parse(BinfoldParam param, const char* text, BinfoldValues* values, BfError* error)
{
    if (param == BINFOLD_PARAM_SPEAKERS) {
        const bool has_name = parse_one(param, text, &values->of[param], NULL) == BF_OK;
        if (strlen(text) >= sizeof values->speakers) {
            return BF_FAIL(error, BF_BAD_ARGUMENT, "the list of speakers is too long");
        }
        snprintf(values->speakers, sizeof values->speakers, "%s", has_name ? "" : text);
        return has_name ? BF_OK : bf_rig_parse(text, &(BfRig){0}, error);
    }
    const BinfoldParam with = bf_param_rows[param].with;
    const char* colon = with ? strchr(text, ':') : NULL;
    if (!colon) {
        if (param == BINFOLD_PARAM_LAYOUT) {
            values->of[with] = 0; // the count was another layout's
        }
        return parse_one(param, text, &values->of[param], error);
    }
    char first[128];
    snprintf(first, sizeof first, "%.*s", (int)(colon - text), text);
    BF_TRY(parse_one(param, first, &values->of[param], error));
    return parse_one(with, colon + 1, &values->of[with], error);
}

BinfoldStatus binfold_param_parse(BinfoldParam param, const char* text, BinfoldValues* values,
                                  BinfoldError* error)
{
    if (!binfold_param_info(param)) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "there is no such parameter");
    }
    if (!text || !values) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "`%s` is null", text ? "values" : "text");
    }
    BinfoldValues parsed = *values;
    const BfStatus status = parse(param, text, &parsed, error);
    if (status == BF_OK) {
        *values = parsed;
    } else if (error) {
        error->param = param;
    }
    return status;
}

void binfold_param_print(BinfoldParam param, const BinfoldValues* values, char* text, size_t size)
{
    size = text ? size : 0;
    const bool is_list = values && param == BINFOLD_PARAM_SPEAKERS && values->speakers[0];
    const char* word = !values || !binfold_param_info(param) ? ""
                       : is_list                             ? values->speakers
                                 : bf_param_word(param, values->of[param]);
    if (word) {
        snprintf(text, size, "%.*s", (int)sizeof values->speakers, word);
        return;
    }
    const BfPlainLocale locale = bf_plain_locale_enter();
    snprintf(text, size, "%.10g", values->of[param]);
    bf_plain_locale_leave(locale);
}
