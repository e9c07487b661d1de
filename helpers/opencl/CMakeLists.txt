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
  dispatcher.c enqueue.c executor.c measure.c open.c probe.c self_test.c set.c stage.c staging.c
  transform.c ${CMAKE_CURRENT_BINARY_DIR}/source.c)
target_compile_definitions(binfold_opencl PUBLIC CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(binfold_opencl PUBLIC binfold_dsp OpenCL::OpenCL)

# All but the driver's side, so that tests can put another behind it.
add_library(binfold_helper OBJECT main.c pump.c)
target_link_libraries(binfold_helper PUBLIC binfold_dsp)

add_executable(binfold-opencl $<TARGET_OBJECTS:binfold_helper>)
target_link_libraries(binfold-opencl PRIVATE binfold_opencl)
place_helper(binfold-opencl)
