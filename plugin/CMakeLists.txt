pkg_check_modules(LV2 IMPORTED_TARGET lv2>=1.18)

if(LV2_FOUND)
  # All that the plugin and its editor share.
  add_library(binfold_protocol STATIC ports.c protocol.c)
  target_link_libraries(binfold_protocol PUBLIC PkgConfig::LV2 m)
else()
  message(STATUS "No LV2 headers: the plugin is not built")
endif()

add_subdirectory(editor)

if(LV2_FOUND)
  add_library(binfold_lv2 MODULE
    filter.c loader.c messenger.c origin.c plugin.c process.c report.c settings.c state.c)
  target_link_libraries(binfold_lv2 PRIVATE binfold_protocol binfold_picture_data binfold_dsp)
  target_link_options(binfold_lv2 PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
    # Binding a symbol on its first call would take the loader's lock on the audio thread.
    LINKER:-z,now)
  set_target_properties(binfold_lv2 PROPERTIES
    PREFIX "" OUTPUT_NAME binfold LIBRARY_OUTPUT_DIRECTORY ${BINFOLD_BUNDLE_DIR}
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  add_subdirectory(${PROJECT_SOURCE_DIR}/ttl ${PROJECT_BINARY_DIR}/ttl)
endif()
