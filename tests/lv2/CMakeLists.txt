if(NOT TARGET binfold_lv2)
  return()
endif()
pkg_check_modules(LILV REQUIRED IMPORTED_TARGET GLOBAL lilv-0)
pkg_check_modules(SNDFILE REQUIRED IMPORTED_TARGET sndfile)

# The editor's tests use it too.
add_library(binfold_lv2_host STATIC fixtures.c host.c)
target_link_libraries(binfold_lv2_host
  PUBLIC binfold_realtime_guard binfold_protocol binfold_picture_data binfold_testing
    PkgConfig::LILV
  PRIVATE PkgConfig::SNDFILE)
target_sources(binfold_lv2_host INTERFACE $<TARGET_OBJECTS:binfold_realtime_guard>)
add_dependencies(binfold_lv2_host binfold_lv2)
