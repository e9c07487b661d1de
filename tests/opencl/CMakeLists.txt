add_library(opencl_testing STATIC rig.c transforms.c)
target_link_libraries(opencl_testing PUBLIC binfold_opencl binfold_testing)

# PoCL allows larger groups than any GPU unless it is told not to.
set(environment POCL_MAX_WORK_GROUP_SIZE=256
  LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/driver_leaks.txt)
binfold_add_suite(opencl SOURCES test_executor.c LIBRARIES opencl_testing
  ENVIRONMENT ${environment})
binfold_add_suite(opencl_properties SOURCES test_properties.c
  LIBRARIES opencl_testing binfold_properties ENVIRONMENT ${environment})

if(BINFOLD_SANITIZE)
  binfold_skip("Oclgrind is preloaded, which the sanitizers do not allow"
    oclgrind_256 oclgrind_64 opencl_traffic)
else()
  find_program(OCLGRIND oclgrind REQUIRED)
  add_executable(test_opencl_simulated test_simulated.c)
  target_link_libraries(test_opencl_simulated PRIVATE opencl_testing)
  # The usual group, and the smallest that a device may have.
  foreach(group 256 64)
    add_test(NAME oclgrind_${group}
      COMMAND ${OCLGRIND} --check-api --data-races --uniform-writes --uninitialized
              --max-wgsize ${group} --local-mem-size 32768 $<TARGET_FILE:test_opencl_simulated>)
    # Oclgrind reports and carries on. Each report names a kernel or an API call.
    set_tests_properties(oclgrind_${group} PROPERTIES TIMEOUT 300
      FAIL_REGULAR_EXPRESSION "Kernel:;Oclgrind;OCLGRIND")
  endforeach()

  add_executable(one_job one_job.c)
  target_link_libraries(one_job PRIVATE binfold_opencl)
  target_link_options(one_job PRIVATE LINKER:--wrap=clEnqueueWriteBuffer,--wrap=clEnqueueReadBuffer)
  binfold_add_pytest(opencl_traffic test_traffic.py)
endif()

binfold_add_pytest(bench_command test_bench.py)
binfold_add_pytest(gpu_compilers test_compilers.py)
binfold_add_pytest(gpu_report test_report.py)
