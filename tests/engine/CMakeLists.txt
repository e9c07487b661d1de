add_library(binfold_properties STATIC properties.c switching.c)
target_link_libraries(binfold_properties PUBLIC binfold_testing)

add_library(binfold_fake_executor STATIC fake_executor.c)
target_link_libraries(binfold_fake_executor PUBLIC binfold_dsp)

binfold_add_suite(exact SOURCES test_exact.c LIBRARIES binfold_properties)
binfold_add_suite(engine SOURCES test_engine.c LIBRARIES binfold_properties binfold_failing_memory)
binfold_add_suite(bank SOURCES test_bank.c LIBRARIES binfold_properties binfold_failing_memory)
binfold_add_suite(take_over SOURCES test_take_over.c LIBRARIES binfold_properties binfold_fake_executor)
binfold_add_suite(plan SOURCES test_plan.c)
binfold_add_suite(timetable SOURCES test_timetable.c)
binfold_add_suite(workers SOURCES test_workers.c)
binfold_add_suite(arena SOURCES test_arena.c)

add_executable(check_kernels check_kernels.c ../support/random.c)
target_link_libraries(check_kernels PRIVATE binfold_dsp)
add_test(NAME kernels COMMAND check_kernels)
set_tests_properties(kernels PROPERTIES LABELS asan)

add_executable(check_futex check_futex.c)
target_link_libraries(check_futex PRIVATE binfold_dsp)
add_test(NAME futex COMMAND check_futex)
set_tests_properties(futex PROPERTIES TIMEOUT 60)

# A test that is cross-compiled and emulated. It is rebuilt with its NATIVE twin, which knows the
# headers.
function(add_emulated_test name triplet)
  cmake_parse_arguments(PARSE_ARGV 2 ARG "" "NATIVE" "SOURCES;FLAGS;ARGUMENTS")
  string(REGEX MATCH "^[^-]+" processor ${triplet})
  find_program(COMPILER_${processor} ${triplet}-gcc REQUIRED)
  find_program(EMULATOR_${processor} qemu-${processor} REQUIRED)
  list(TRANSFORM ARG_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/)
  add_custom_command(OUTPUT check_${name}
    COMMAND ${COMPILER_${processor}} -std=c11 -D_GNU_SOURCE -O2 -static ${BINFOLD_WARNINGS}
            ${ARG_FLAGS} -I ${PROJECT_SOURCE_DIR} -I ${PROJECT_SOURCE_DIR}/include
            -I ${PROJECT_BINARY_DIR}/include ${ARG_SOURCES} -lm -o check_${name}
    DEPENDS ${ARG_SOURCES} ${ARG_NATIVE})
  add_custom_target(emulated_${name} ALL DEPENDS check_${name})
  add_test(NAME ${name} COMMAND ${EMULATOR_${processor}} check_${name} ${ARG_ARGUMENTS})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()

if(BINFOLD_SANITIZE)
  binfold_skip("it is linked statically for an emulator, which the sanitizers do not allow"
    kernels_neon futex_arm_time32 futex_arm_time64)
elseif(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  add_emulated_test(kernels_neon aarch64-linux-gnu NATIVE check_kernels ARGUMENTS NEON
    SOURCES tests/engine/check_kernels.c tests/support/random.c dsp/base/arena.c dsp/base/memory.c
            dsp/base/status.c dsp/base/thread.c dsp/cpu/kernels.c
            dsp/cpu/twiddles.c dsp/cpu/simd/plain.c dsp/cpu/simd/neon.c)
  foreach(bits 32 64)
    add_emulated_test(futex_arm_time${bits} arm-linux-gnueabihf NATIVE check_futex
      FLAGS -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=${bits}
      SOURCES tests/engine/check_futex.c dsp/base/futex.c dsp/base/clock.c)
  endforeach()
endif()
