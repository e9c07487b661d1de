add_library(binfold_properties STATIC properties.c)
target_link_libraries(binfold_properties PUBLIC binfold_testing)

binfold_add_suite(exact SOURCES test_exact.c LIBRARIES binfold_properties)
binfold_add_suite(engine SOURCES test_engine.c LIBRARIES binfold_properties binfold_failing_memory)
binfold_add_suite(take_over SOURCES test_take_over.c LIBRARIES binfold_properties)
binfold_add_suite(plan SOURCES test_plan.c)
binfold_add_suite(workers SOURCES test_workers.c)
binfold_add_suite(arena SOURCES test_arena.c)

add_executable(check_kernels check_kernels.c ../support/random.c)
target_link_libraries(check_kernels PRIVATE binfold_dsp)
add_test(NAME kernels COMMAND check_kernels)
set_tests_properties(kernels PROPERTIES LABELS asan)

# The NEON kernels, cross-compiled and emulated.
if(NOT BINFOLD_SANITIZE AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  find_program(ARM_COMPILER aarch64-linux-gnu-gcc REQUIRED)
  find_program(ARM_EMULATOR qemu-aarch64 REQUIRED)
  set(sources tests/core/check_kernels.c tests/support/random.c dsp/base/arena.c dsp/base/memory.c
      dsp/base/status.c dsp/cpu/kernels.c dsp/cpu/twiddles.c dsp/cpu/simd/plain.c
      dsp/cpu/simd/neon.c)
  list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/)
  add_custom_command(OUTPUT check_kernels_arm
    COMMAND ${ARM_COMPILER} -std=c11 -D_GNU_SOURCE -O2 -static ${BINFOLD_WARNINGS}
            -I ${PROJECT_SOURCE_DIR} ${sources} -lm -o check_kernels_arm
    DEPENDS ${sources} check_kernels)
  add_custom_target(arm_kernels ALL DEPENDS check_kernels_arm)
  add_test(NAME kernels_neon COMMAND ${ARM_EMULATOR} check_kernels_arm NEON)
endif()
