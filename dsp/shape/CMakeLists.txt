foreach(symbol ${binfold_parameters})
  get_row(${symbol})
  set(words "")
  while(NOT "${row_WORDS}" STREQUAL "")
    list(POP_FRONT row_WORDS word value)
    string(APPEND words "{\"${word}\", ${value}}, ")
  endwhile()
  list(JOIN row_RANGE ", " range)
  set(scope FILTER)
  if(row_EFFECT MATCHES "MIX|ENGINE")
    set(scope ${row_EFFECT})
  elseif(row_OF_FILE)
    set(scope FILE)
  endif()
  set(with BINFOLD_PARAM_NONE)
  if(row_WITH)
    string(TOUPPER BINFOLD_PARAM_${row_WITH} with)
  endif()
  string(COMPARE EQUAL ${row_EFFECT} READING is_for_reading)
  string(APPEND PARAM_IDS "    ${row_ID},\n")
  string(APPEND PARAM_ROWS "    [${row_ID}] = {
        {sizeof(BinfoldParamInfo), \"${symbol}\", \"${row_OPTION}\", \"${row_ABOUT}\", \"${row_UNIT}\",
         BINFOLD_${row_KIND}, BINFOLD_OF_${scope}, ${range}, ${row_DEFAULT},
         (const BinfoldWord[]){${words}{NULL, 0}}, ${is_for_reading}},
        BF_EFFECT_${row_EFFECT}, ${with}},\n")
endforeach()
configure_file(${PROJECT_SOURCE_DIR}/include/binfold_params.h.in
  ${PROJECT_BINARY_DIR}/include/binfold_params.h @ONLY)
file(CONFIGURE OUTPUT table.c @ONLY CONTENT "// Made from dsp/shape/parameters.cmake.
#include \"dsp/shape/parameters.h\"

#include <math.h>

const BfParamRow bf_param_rows[BINFOLD_PARAM_COUNT] = {
@PARAM_ROWS@};
")

target_sources(binfold_dsp PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/table.c
  decay.c parameters.c shaping.c sources.c)
