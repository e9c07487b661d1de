add_library(binfold_load_contract STATIC contract.c ../support/loading.c)
target_link_libraries(binfold_load_contract PUBLIC binfold_dsp)

add_library(binfold_test_files STATIC files.c)
target_link_libraries(binfold_test_files PUBLIC binfold_testing binfold_load_contract)

# A locale with a decimal comma, which few build machines have installed.
set(locales ${CMAKE_CURRENT_BINARY_DIR}/locales)
add_custom_command(OUTPUT ${locales}/de_DE/LC_NUMERIC
  COMMAND ${CMAKE_COMMAND} -E make_directory ${locales}
  COMMAND localedef -i de_DE -f ISO-8859-1 ${locales}/de_DE)
add_custom_target(binfold_comma_locale DEPENDS ${locales}/de_DE/LC_NUMERIC)
add_dependencies(binfold_test_files binfold_comma_locale)

foreach(topic siblings sounds layouts text config series resample properties)
  binfold_add_suite(load_${topic} SOURCES test_${topic}.c LIBRARIES binfold_test_files
                    ENVIRONMENT LOCPATH=${locales})
endforeach()
target_link_libraries(test_load_properties PRIVATE binfold_failing_memory)

binfold_add_pytest(load_field test_field.py)

# scripts/fuzz builds these with clang.
foreach(parser text config formats)
  add_executable(fuzz_${parser} EXCLUDE_FROM_ALL fuzz/${parser}.c fuzz/sandbox.c)
  target_link_libraries(fuzz_${parser} PRIVATE binfold_load_contract)
  target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer
    LINKER:--wrap=stat64,--wrap=glob64
    LINKER:--wrap=bf_memory_budget,--wrap=bf_memory_check,--wrap=sf_open_fd)
endforeach()
