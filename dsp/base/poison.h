// Lets AddressSanitizer see into memory that is handed out without malloc().
#pragma once

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define BF_RED_ZONE 64U
#else
#define ASAN_POISON_MEMORY_REGION(start, size)
#define ASAN_UNPOISON_MEMORY_REGION(start, size)
#define BF_RED_ZONE 0U
#endif
