pkg_check_modules(LV2 IMPORTED_TARGET lv2>=1.18)

if(LV2_FOUND)
  # All that the plugin and its editor share.
  add_library(binfold_protocol STATIC ports.c protocol.c)
  target_link_libraries(binfold_protocol PUBLIC PkgConfig::LV2 m)
else()
  message(STATUS "No LV2 headers: the plugin is not built")
endif()

add_subdirectory(picture)
add_subdirectory(editor)
