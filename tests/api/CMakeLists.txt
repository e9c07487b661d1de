# These see the public header, and nothing else of the tree.
set(public ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include)
foreach(topic parameters convolver bad_input)
  binfold_add_suite(api_${topic} SOURCES test_${topic}.c)
  set_target_properties(test_api_${topic} PROPERTIES INCLUDE_DIRECTORIES "${public}")
endforeach()
target_link_libraries(test_api_bad_input PRIVATE binfold_failing_memory)

find_program(BINFOLD_CXX NAMES c++ clang++ REQUIRED)
list(TRANSFORM public PREPEND -I)
add_test(NAME api_cxx COMMAND ${BINFOLD_CXX} -x c++ -std=c++11 -Wall -Wextra -Wpedantic -Werror
  -fsyntax-only ${public} -include binfold.h /dev/null)
