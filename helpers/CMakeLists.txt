# Programs that hold what no host should load: the OpenCL driver, and netCDF.
function(place_helper target)
  set_target_properties(${target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/binfold)
  # The bundle has a copy of its own, so that it can be moved.
  add_custom_command(TARGET ${target} POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E make_directory ${BINFOLD_BUNDLE_DIR}
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:${target}> ${BINFOLD_BUNDLE_DIR})
endfunction()

add_subdirectory(opencl)
add_subdirectory(sofa)
