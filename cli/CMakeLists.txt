# An option for each parameter that has a section, for `cli_SECTION_options`.
set(sections "")
foreach(symbol ${binfold_parameters})
  get_row(${symbol})
  if(row_SECTION)
    describe_option()
    string(REGEX REPLACE "^\"\"$" NULL value "\"${value}\"")
    list(APPEND sections ${row_SECTION})
    string(APPEND rows_${row_SECTION}
      "    {\"--${row_OPTION}\", ${value}, \"${help}\", cli_set_param, 0, ${row_ID}, 0},\n")
  endif()
endforeach()
list(REMOVE_DUPLICATES sections)
foreach(section ${sections})
  string(APPEND TABLES "\nconst CliOption cli_${section}_options[] = {\n${rows_${section}}    {0},\n};\n")
endforeach()
file(CONFIGURE OUTPUT param_options.c @ONLY
  CONTENT "// Made from dsp/shape/parameters.cmake.\n#include \"cli/filter.h\"\n@TABLES@")

# What the commands share is a library, so that tests can link it.
add_library(binfold_cli STATIC filter.c help.c json.c message.c options.c records.c
  ${CMAKE_CURRENT_BINARY_DIR}/param_options.c)
target_link_libraries(binfold_cli PUBLIC binfold_dsp)
add_subdirectory(audio)

add_executable(binfold main.c)
target_link_libraries(binfold PRIVATE binfold_cli)

# Each command has a folder, which adds its sources to `binfold`.
foreach(command render jack measure verify info presets devices bench)
  add_subdirectory(${command})
endforeach()
add_subdirectory(desktop)
