pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)

# Debian's packages install for the system's Python, which need not be the first on PATH.
find_program(BINFOLD_PYTHON python3 HINTS /usr/bin REQUIRED)

add_library(binfold_testing STATIC support/random.c support/signals.c support/suite.c)
target_link_libraries(binfold_testing PUBLIC binfold_dsp PkgConfig::CHECK)
target_compile_definitions(binfold_testing PUBLIC
  BF_SOURCE_DIR="${PROJECT_SOURCE_DIR}" BF_BUILD_DIR="${PROJECT_BINARY_DIR}")

add_library(binfold_failing_memory OBJECT support/failing_memory.c)
foreach(function malloc calloc realloc strdup posix_memalign mmap64)
  target_link_options(binfold_failing_memory INTERFACE LINKER:--wrap=${function})
endforeach()

# A Check suite, which also runs under each sanitizer.
#   binfold_add_suite(NAME SOURCES file... [LIBRARIES target...] [ENVIRONMENT A=b...])
function(binfold_add_suite name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;LIBRARIES;ENVIRONMENT")
  add_executable(test_${name} ${ARG_SOURCES})
  target_link_libraries(test_${name} PRIVATE ${ARG_LIBRARIES} binfold_testing)
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES LABELS suite TIMEOUT 300 ENVIRONMENT "${ARG_ENVIRONMENT}")
endfunction()

# A pytest file that drives the built programs. With the label asan or tsan it also runs there.
#   binfold_add_pytest(NAME FILE [LABELS label...] [ENVIRONMENT A=b...])
function(binfold_add_pytest name file)
  cmake_parse_arguments(PARSE_ARGV 2 ARG "" "" "LABELS;ENVIRONMENT")
  add_test(NAME ${name} COMMAND ${BINFOLD_PYTHON} -B -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  set_tests_properties(${name} PROPERTIES LABELS "${ARG_LABELS}" TIMEOUT 300
    ENVIRONMENT "BINFOLD_BUILD=${PROJECT_BINARY_DIR};${ARG_ENVIRONMENT}")
endfunction()

foreach(area core load design opencl device player cli jack lv2 editor install)
  add_subdirectory(${area})
endforeach()
