add_library(binfold_picture_data STATIC data.c)
target_link_libraries(binfold_picture_data PUBLIC binfold_dsp)

pkg_check_modules(CAIRO IMPORTED_TARGET GLOBAL cairo cairo-png cairo-svg fontconfig fribidi)
if(NOT CAIRO_FOUND)
  message(STATUS "No cairo or FriBidi: the editor and `binfold info --plot` are not built")
  add_library(binfold_plot STATIC no_plot.c)
  target_link_libraries(binfold_plot PUBLIC binfold_dsp)
  return()
endif()

add_library(binfold_picture STATIC
  canvas.c graph.c plot.c routing.c system.c text.c)
target_link_libraries(binfold_picture PUBLIC binfold_picture_data PkgConfig::CAIRO)
add_library(binfold_no_plot OBJECT EXCLUDE_FROM_ALL no_plot.c) # for clang-tidy
add_library(binfold_plot ALIAS binfold_picture)
