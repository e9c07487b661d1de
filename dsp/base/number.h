// Decimal numbers read the same way under every locale.
#pragma once

#include <locale.h>
#include <stdbool.h>
#include <stdint.h>

// True if all of `text` is one finite decimal number: "-1", "+.5", "2.", "1.25E-3". Spaces,
// hexadecimal, "nan", "inf" and decimal commas are not numbers.
bool bf_parse_number(const char* text, double* value);

// True if all of `text` is digits, for a value no greater than `most`.
bool bf_parse_count(const char* text, uint64_t most, uint64_t* value);

// Between these two, this thread's case and numbers do not depend on the host's locale.
typedef locale_t BfPlainLocale;
BfPlainLocale bf_plain_locale_enter(void);
void bf_plain_locale_leave(BfPlainLocale before);
