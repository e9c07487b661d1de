# Flags for every target. There is no -march and no fast-math: a file that needs an
# instruction set gets its own flags, and is chosen at run time.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include)
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64 BF_VERSION="${PROJECT_VERSION}")
add_compile_options(-ffunction-sections -fdata-sections -fno-semantic-interposition)
add_link_options(LINKER:--gc-sections LINKER:--as-needed)

if(BINFOLD_STRICT)
  set(BINFOLD_WARNINGS -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes
      -Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wno-format-truncation -Werror)
  # Only a recent clang knows -Wformat-truncation, and Check's macros use `, ##__VA_ARGS__`.
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:${BINFOLD_WARNINGS}>"
    "$<$<COMPILE_LANG_AND_ID:C,Clang>:-Wno-unknown-warning-option>"
    "$<$<COMPILE_LANG_AND_ID:C,Clang>:-Wno-gnu-zero-variadic-macro-arguments>")
endif()

if(BINFOLD_SANITIZE)
  add_compile_options(-fsanitize=${BINFOLD_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${BINFOLD_SANITIZE})
endif()

# For code that a callback finds in no cache: -O3 makes it a quarter larger, and so slower.
if(CMAKE_C_FLAGS_RELEASE MATCHES "-O3")
  set(BINFOLD_COMPACT "$<$<CONFIG:Release>:-O2>")
endif()
