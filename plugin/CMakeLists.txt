pkg_check_modules(LV2 IMPORTED_TARGET lv2>=1.18)

if(NOT LV2_FOUND)
  message(STATUS "No LV2 headers: the plugin and its editor are not built")
  return()
endif()

include(table.cmake)

# All that the plugin and its editor share.
add_library(binfold_protocol STATIC
  parameters.c protocol.c ${CMAKE_CURRENT_BINARY_DIR}/generated/plugin/table.c)
target_include_directories(binfold_protocol PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(binfold_protocol PUBLIC PkgConfig::LV2 binfold_dsp)

add_subdirectory(editor)

# logic/ decides, and includes nothing of LV2. lv2/ binds it to a host.
add_library(binfold_lv2 MODULE
  logic/instance.c logic/origin.c logic/project.c logic/reading.c logic/report.c
  logic/requests.c logic/settings.c lv2/messenger.c lv2/plugin.c lv2/state.c)
target_link_libraries(binfold_lv2 PRIVATE binfold_protocol binfold_picture_data binfold_dsp)
target_link_options(binfold_lv2 PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/lv2/exports.map
  # Binding a symbol on its first call would take the dynamic linker's lock on the audio thread.
  LINKER:-z,now
  # A load may outlast the last instance, so its code must stay.
  LINKER:-z,nodelete)
set_target_properties(binfold_lv2 PROPERTIES
  PREFIX "" OUTPUT_NAME binfold LIBRARY_OUTPUT_DIRECTORY ${BINFOLD_BUNDLE_DIR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/lv2/exports.map)
add_subdirectory(${PROJECT_SOURCE_DIR}/ttl ${PROJECT_BINARY_DIR}/ttl)
