# The core: one static library that each part adds its sources to. It never links OpenCL.
add_library(binfold_dsp STATIC)
target_link_libraries(binfold_dsp PUBLIC Threads::Threads m)

foreach(part base filter design spatial shape load plan cpu engine device player convolver measure)
  add_subdirectory(${part})
endforeach()

set_source_files_properties(
  cpu/stage.c cpu/cpu_executor.c engine/engine.c engine/lane.c
  PROPERTIES COMPILE_OPTIONS "${BINFOLD_COMPACT}")
