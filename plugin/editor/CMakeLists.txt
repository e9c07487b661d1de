pkg_check_modules(X11 IMPORTED_TARGET GLOBAL x11)
if(NOT X11_FOUND OR NOT TARGET binfold_picture OR NOT TARGET binfold_protocol)
  message(STATUS "The editor needs LV2, cairo and X11, and is not built")
  return()
endif()

add_library(binfold_editor STATIC
  address.c browser.c drop.c folder.c handles.c input.c layout.c link.c places.c popup.c query.c
  recall.c receive.c state.c store.c values.c view.c
  view_buttons.c view_popup.c view_status.c view_widgets.c window.c)
target_link_libraries(binfold_editor PUBLIC binfold_picture binfold_protocol PkgConfig::X11)

add_library(binfold_ui MODULE entry.c)
target_link_libraries(binfold_ui PRIVATE binfold_editor)
set_target_properties(binfold_ui PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${BINFOLD_BUNDLE_DIR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# The module is never unloaded: a folder may still be read after its editor has closed, and
# cairo's caches do not survive being loaded again.
target_link_options(binfold_ui PRIVATE LINKER:-z,nodelete
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
