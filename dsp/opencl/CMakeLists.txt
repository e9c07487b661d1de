# `binfold bench` uses this too.
target_sources(binfold_dsp PRIVATE noise.c)

# The only code that links OpenCL, for the helper process and the tests.
find_package(OpenCL REQUIRED)

set(kernel_dir ${PROJECT_SOURCE_DIR}/kernels)
set(kernel_files arguments.h common.cl fft.cl multiply.cl)
list(JOIN kernel_files "," kernel_list)
list(TRANSFORM kernel_files PREPEND ${kernel_dir}/)
add_custom_command(OUTPUT source.c
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/source.c -DSOURCES=${kernel_list}
          -P embed.cmake
  WORKING_DIRECTORY ${kernel_dir}
  DEPENDS ${kernel_files} ${kernel_dir}/embed.cmake
  COMMENT "Embedding the OpenCL kernels"
  VERBATIM)

add_library(binfold_opencl STATIC
  device.c dispatcher.c enqueue.c executor.c list.c measure.c probe.c schedule.c self_test.c set.c spot_check.c stage.c staging.c
  transform.c ${CMAKE_CURRENT_BINARY_DIR}/source.c)
target_compile_definitions(binfold_opencl PUBLIC CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(binfold_opencl PUBLIC binfold_dsp OpenCL::OpenCL)
