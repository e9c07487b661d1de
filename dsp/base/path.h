// The parts of a file's path.
#pragma once

#include <string.h>

// What follows the last slash.
static inline const char* bf_base_name(const char* path)
{
    const char* slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

// Bytes up to and with the last slash, for "%.*s"; 0 if there is none.
static inline int bf_folder_length(const char* path)
{
    return (int)(bf_base_name(path) - path);
}
