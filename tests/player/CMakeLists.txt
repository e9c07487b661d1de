# Objects, not an archive: nothing refers to the wrappers until the program runs.
add_library(binfold_realtime_guard OBJECT ../support/realtime_guard.c)
target_link_libraries(binfold_realtime_guard PUBLIC ${CMAKE_DL_LIBS})
target_link_options(binfold_realtime_guard INTERFACE LINKER:--export-dynamic)
