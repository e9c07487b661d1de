pkg_check_modules(NETCDF IMPORTED_TARGET netcdf)
if(NOT NETCDF_FOUND)
  message(WARNING "netCDF was not found, so SOFA files cannot be read")
  return()
endif()

add_executable(binfold-sofa main.c positions.c variable.c)
target_link_libraries(binfold-sofa PRIVATE binfold_dsp PkgConfig::NETCDF)
set_target_properties(binfold-sofa PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/binfold)

# The bundle has a copy of its own, so that it can be moved.
add_custom_command(TARGET binfold-sofa POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E make_directory ${BINFOLD_BUNDLE_DIR}
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:binfold-sofa> ${BINFOLD_BUNDLE_DIR})
