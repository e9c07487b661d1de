# All but the driver's side, so that tests can put another behind it.
add_library(binfold_helper OBJECT main.c priority.c pump.c stage.c)
target_link_libraries(binfold_helper PUBLIC binfold_dsp)

add_executable(binfold-opencl $<TARGET_OBJECTS:binfold_helper>)
target_link_libraries(binfold-opencl PRIVATE binfold_opencl)
set_target_properties(binfold-opencl PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/binfold)

# The bundle has a copy of its own, so that it can be moved.
add_custom_command(TARGET binfold-opencl POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E make_directory ${BINFOLD_BUNDLE_DIR}
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:binfold-opencl> ${BINFOLD_BUNDLE_DIR})
