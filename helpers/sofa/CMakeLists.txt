pkg_check_modules(NETCDF IMPORTED_TARGET netcdf)
if(NOT NETCDF_FOUND)
  message(WARNING "netCDF was not found, so SOFA files cannot be read")
  return()
endif()

add_executable(binfold-sofa main.c positions.c rest.c variable.c)
target_link_libraries(binfold-sofa PRIVATE binfold_dsp PkgConfig::NETCDF)
place_helper(binfold-sofa)
