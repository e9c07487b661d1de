# Objects, not an archive: nothing refers to the wrappers until the program runs.
add_library(binfold_realtime_guard OBJECT ../support/realtime_guard.c)
target_link_libraries(binfold_realtime_guard PUBLIC ${CMAKE_DL_LIBS})
target_link_options(binfold_realtime_guard INTERFACE LINKER:--export-dynamic)

add_library(binfold_player_rig OBJECT rig.c)
target_link_libraries(binfold_player_rig PUBLIC binfold_testing)

binfold_add_suite(guard SOURCES test_guard.c LIBRARIES binfold_realtime_guard)
binfold_add_suite(cascade SOURCES test_cascade.c)
foreach(part mix swap live moves tone outputs threads builder)
  binfold_add_suite(player_${part} SOURCES test_${part}.c
                    LIBRARIES binfold_player_rig binfold_realtime_guard)
endforeach()
