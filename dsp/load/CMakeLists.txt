pkg_check_modules(SNDFILE REQUIRED IMPORTED_TARGET GLOBAL sndfile)
pkg_check_modules(SOXR REQUIRED IMPORTED_TARGET GLOBAL soxr)
target_link_libraries(binfold_dsp PUBLIC PkgConfig::SNDFILE PRIVATE PkgConfig::SOXR)

target_sources(binfold_dsp PRIVATE
  load.c loaded.c loader.c names.c presets.c siblings.c file.c sound.c sound_header.c layout.c series.c
  matrix.c recipes.c mix.c onset.c)
file(GLOB parts CONFIGURE_DEPENDS config/*.c formats/*.c text/*.c)
target_sources(binfold_dsp PRIVATE ${parts})

# Each of presets/*.conf becomes an initializer of a BfPreset. Changing one configures again.
file(GLOB presets CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/presets/*.conf)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${presets})
set(initializers "")
foreach(preset IN LISTS presets)
  get_filename_component(name ${preset} NAME_WE)
  file(READ ${preset} text)
  string(REGEX REPLACE "([\\\"?])" "\\\\\\1" text "${text}")
  if(NOT text MATCHES "^# ([^\n]+)\n# Title: ([^\n]+)\n")
    message(FATAL_ERROR "${preset} must start with lines \"# Description\" and \"# Title: Title\"")
  endif()
  string(APPEND initializers "{\"${name}\", \"${CMAKE_MATCH_1}\", \"${CMAKE_MATCH_2}\"")
  string(REGEX MATCH "\n# Channels:([^\n]+)" channels "${text}")
  string(APPEND initializers ", \"${CMAKE_MATCH_1} \"")
  set(wants_dry false)
  if(text MATCHES "\n# Dry: 0\n")
    set(wants_dry true)
  endif()
  string(REPLACE "\n" "\\n" text "${text}")
  string(APPEND initializers ", ${wants_dry}, \"${text}\"},\n")
endforeach()
file(CONFIGURE OUTPUT presets.inc CONTENT "@initializers@" @ONLY)
set_source_files_properties(presets.c TARGET_DIRECTORY binfold_dsp
  PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
