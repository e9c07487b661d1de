pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)

# Debian's packages install for the system's Python, which need not be the first on PATH.
find_program(BINFOLD_PYTHON python3 HINTS /usr/bin REQUIRED)

# CTest knows only whole suites and files. So each notes the tests that it skips in this file, and
# CTest prints it with its summary. One that skips all of its tests exits with 77.
set(skipped ${PROJECT_BINARY_DIR}/skipped.txt)
file(WRITE ${PROJECT_BINARY_DIR}/CTestCustom.cmake "
set(CTEST_CUSTOM_PRE_TEST [[\"${CMAKE_COMMAND}\" -E rm -f \"${skipped}\"]])
set(CTEST_CUSTOM_POST_TEST
  [[\"${CMAKE_COMMAND}\" \"-DLIST=${skipped}\" -P \"${CMAKE_CURRENT_SOURCE_DIR}/support/skipped.cmake\"]])
")

string(COMPARE NOTEQUAL "${BINFOLD_SANITIZE}" "" is_sanitized)
string(COMPARE EQUAL "${BINFOLD_SANITIZE}" thread is_under_tsan)
add_library(sanitizer_first MODULE support/sanitizer_first.c)
target_link_options(sanitizer_first PRIVATE LINKER:-z,initfirst)
set(time_limit 300)
if(BINFOLD_SANITIZE)
  set(time_limit 1200)
  # A host that was built without the sanitizer must load these libraries before the plugin.
  string(REGEX MATCH "^[at]" initial ${BINFOLD_SANITIZE})
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=lib${initial}san.so
    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(sanitizer_libraries ${runtime}:$<TARGET_FILE:sanitizer_first>)
endif()

add_library(binfold_testing STATIC support/loading.c support/random.c support/signals.c support/suite.c)
target_link_libraries(binfold_testing PUBLIC binfold_dsp PkgConfig::CHECK)
target_compile_definitions(binfold_testing PUBLIC
  BF_SOURCE_DIR="${PROJECT_SOURCE_DIR}" BF_BUILD_DIR="${PROJECT_BINARY_DIR}"
  IS_SANITIZED=${is_sanitized} IS_UNDER_TSAN=${is_under_tsan})

add_library(binfold_failing_memory OBJECT support/failing_memory.c)
foreach(function malloc calloc realloc strdup posix_memalign mmap64)
  target_link_options(binfold_failing_memory INTERFACE LINKER:--wrap=${function})
endforeach()

# A Check suite, which also runs under each sanitizer; a SLOW one only in asan-all and tsan-all.
#   binfold_add_suite(NAME [SLOW] SOURCES file... [LIBRARIES target...] [ENVIRONMENT A=b...])
function(binfold_add_suite name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "SLOW" "" "SOURCES;LIBRARIES;ENVIRONMENT")
  add_executable(test_${name} ${ARG_SOURCES})
  target_link_libraries(test_${name} PRIVATE ${ARG_LIBRARIES} binfold_testing)
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT ${time_limit} SKIP_RETURN_CODE 77
    ENVIRONMENT "BINFOLD_SKIPPED=${skipped};${ARG_ENVIRONMENT}")
  if(NOT ARG_SLOW)
    set_tests_properties(${name} PROPERTIES LABELS suite)
  endif()
endfunction()

# A pytest file that drives the built programs. With the label asan or tsan it also runs there.
#   binfold_add_pytest(NAME FILE [LABELS label...] [ENVIRONMENT A=b...])
function(binfold_add_pytest name file)
  cmake_parse_arguments(PARSE_ARGV 2 ARG "" "" "LABELS;ENVIRONMENT")
  add_test(NAME ${name} COMMAND ${BINFOLD_PYTHON} -B -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  set_tests_properties(${name} PROPERTIES LABELS "${ARG_LABELS}" TIMEOUT ${time_limit}
    SKIP_RETURN_CODE 77
    ENVIRONMENT "BINFOLD_BUILD=${PROJECT_BINARY_DIR};BINFOLD_SKIPPED=${skipped};${ARG_ENVIRONMENT}")
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT BINFOLD_SANITIZER=${sanitizer_libraries})
endfunction()

# Stands in for tests that this build cannot have, so that the summary lists them.
#   binfold_skip(WHY NAME...)
function(binfold_skip why)
  foreach(name ${ARGN})
    add_test(NAME ${name}
      COMMAND sh -c [[printf '\t%s: %s\n' "$0" "$1" >>"$2"; exit 77]] ${name} ${why} ${skipped})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endfunction()

foreach(area api engine load design opencl device simulator player cli spatial jack lv2 editor pinned
    measure library install)
  add_subdirectory(${area})
endforeach()
