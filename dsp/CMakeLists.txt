# The core: one static library that each part adds its sources to. It never links OpenCL.
add_library(binfold_dsp STATIC)
target_link_libraries(binfold_dsp PUBLIC Threads::Threads m)

if(CMAKE_SIZEOF_VOID_P EQUAL 8 AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(BINFOLD_X86_64 ON)
endif()

foreach(part base filter design spatial shape load plan cpu engine device player convolver measure)
  add_subdirectory(${part})
endforeach()

set_source_files_properties(
  cpu/stage.c cpu/cpu_executor.c engine/engine.c engine/lane.c
  PROPERTIES COMPILE_OPTIONS "${BINFOLD_COMPACT}")
