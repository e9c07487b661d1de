#include "dsp/base/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// The C locale is built in: asking for it takes no memory, and cannot fail.
BfPlainLocale bf_plain_locale_enter(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", NULL));
}

void bf_plain_locale_leave(BfPlainLocale before)
{
    freelocale(uselocale(before));
}

bool bf_parse_number(const char* text, double* value)
{
    if (text[strspn(text, "0123456789+-.eE")] != '\0') {
        return false;
    }
    const BfPlainLocale locale = bf_plain_locale_enter();
    char* end = NULL;
    const double parsed = strtod(text, &end);
    bf_plain_locale_leave(locale);
    if (end == text || *end != '\0' || !isfinite(parsed)) {
        return false;
    }
    *value = parsed;
    return true;
}

bool bf_parse_count(const char* text, uint64_t most, uint64_t* value)
{
    if (*text == '\0') {
        return false;
    }
    uint64_t count = 0;
    for (; *text; ++text) {
        const uint64_t digit = (uint64_t)(*text - '0');
        if (digit > 9 || digit > most || count > (most - digit) / 10) {
            return false;
        }
        count = count * 10 + digit;
    }
    *value = count;
    return true;
}
