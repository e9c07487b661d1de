# Reads the rows of parameters.cmake, for the generators in dsp/shape, cli, packaging and plugin. The
# table is CMake rather than C so that no program has to run during a cross build.
#
#   parameter(SYMBOL "Title" EFFECT ...)   BINFOLD_PARAM_SYMBOL; parameters.h explains BF_EFFECT_EFFECT
#     RANGE MIN MAX [INTEGER]  or  TOGGLE  or  CHOICES VALUE word "Label"...  (- keeps it off a port)
#     DEFAULT VALUE          0 if it is left out
#     SPECIAL word VALUE     a value that has a name, and may lie outside the range
#     UNIT db|ms|hz|frame|pc|degree
#     WITH SYMBOL            another parameter, whose value may follow this one's after a colon
#     OF_FILE                it belongs to a file: see BinfoldScope
#     ABOUT "A sentence."
#   For the command:
#     SECTION NAME           it is an option, in cli_NAME_options. Without one only `ctl` has it
#     OPTION name, VALUE "NAME", MORE "help"   where the symbol, the unit or ABOUT will not do
#   For the plugins:
#     GROUP SYMBOL, DESIGNATION NAME, LOGARITHMIC, POINTS VALUE "Label"...
#     PORT_RANGE MIN MAX, PORT_DEFAULT VALUE   where they differ
#     PORT_SPECIAL VALUE "Label"               what stands for the special value
#     PORT_FLOOR VALUE                         a host sees a logarithmic range, with this for 0. As a float
#                                              it must round down, or Audacity refuses it
#     PORT_TOP VALUE                           the range goes on to this default, which is 0 too
#     ONLY VARIANT...  or  NO_PORT             a plugin with no port keeps the default

set(row_flags TOGGLE INTEGER LOGARITHMIC NO_PORT HIDDEN OF_FILE)
set(row_words DEFAULT UNIT WITH ABOUT SECTION OPTION VALUE MORE GROUP DESIGNATION PORT_DEFAULT
  PORT_FLOOR PORT_TOP)
set(row_lists RANGE CHOICES SPECIAL POINTS PORT_RANGE PORT_SPECIAL ONLY)

# Keeps a row under `key`, for get_row().
macro(keep_row key)
  cmake_parse_arguments(PARSE_ARGV 3 row "${row_flags}" "${row_words}" "${row_lists}")
  if(DEFINED row_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "parameter ${symbol}: what is \"${row_UNPARSED_ARGUMENTS}\"?")
  endif()
  set(row_SYMBOL ${symbol})
  set(row_TITLE "${title}")
  set(row_EFFECT ${effect})
  if(NOT DEFINED row_DEFAULT)
    set(row_DEFAULT 0)
  endif()
  if(NOT DEFINED row_OPTION)
    string(REPLACE _ - row_OPTION ${symbol})
  endif()
  # WORDS has a word and its value in turn, and NAMES the words alone.
  set(row_KIND NUMBER)
  set(row_WORDS ${row_SPECIAL})
  if(row_TOGGLE)
    set(row_KIND TOGGLE)
    set(row_RANGE 0 1)
    set(row_WORDS off 0 on 1 0 0 1 1)
  elseif(row_INTEGER)
    set(row_KIND INTEGER)
  elseif(DEFINED row_CHOICES)
    set(row_KIND CHOICE)
    list(GET row_CHOICES 0 -3 row_RANGE)
    set(rest ${row_CHOICES})
    while(NOT "${rest}" STREQUAL "")
      list(POP_FRONT rest value word label)
      list(APPEND row_WORDS ${word} ${value})
      list(APPEND row_NAMES ${word})
    endwhile()
  endif()
  foreach(field ${row_fields})
    set_property(GLOBAL PROPERTY binfold_row_${key}_${field} "${row_${field}}")
  endforeach()
endmacro()
set(row_fields ${row_flags} ${row_words} ${row_lists} SYMBOL TITLE EFFECT KIND WORDS NAMES)

# Sets row_RANGE and so on. What the row leaves out is empty.
macro(get_row key)
  foreach(field ${row_fields})
    get_property(row_${field} GLOBAL PROPERTY binfold_row_${key}_${field})
  endforeach()
  string(TOUPPER BINFOLD_PARAM_${row_SYMBOL} row_ID)
endmacro()

function(parameter symbol title effect)
  keep_row(${symbol})
  set(binfold_parameters ${binfold_parameters} ${symbol} PARENT_SCOPE)
endfunction()

# After get_row(): sets `value` and `help`, as the option's line in the help has them.
function(describe_option)
  set(units db DB ms MS hz HZ frame FRAMES pc PERCENT degree DEGREES)
  list(FIND units "${row_UNIT}" unit)
  list(LENGTH row_NAMES count)
  string(REGEX REPLACE "\\.$" "" help "${row_ABOUT}")
  string(REGEX MATCH "^." first "${help}")
  string(TOLOWER ${first} first)
  string(SUBSTRING "${help}" 1 -1 help)
  string(PREPEND help ${first})
  set(value N)
  if(row_TOGGLE)
    set(value "")
  elseif(count GREATER 5)
    set(value NAME)
    list(JOIN row_NAMES ", " names)
    string(APPEND help " (${names})")
  elseif(count GREATER 0)
    list(JOIN row_NAMES | value)
  elseif(unit GREATER -1)
    math(EXPR unit "${unit} + 1")
    list(GET units ${unit} value)
  endif()
  if(NOT row_VALUE STREQUAL "")
    set(value "${row_VALUE}")
  endif()
  if(NOT row_MORE STREQUAL "")
    string(APPEND help "; ${row_MORE}")
  endif()
  set(default ${row_DEFAULT})
  if(count GREATER 0 OR NOT row_SPECIAL STREQUAL "")
    list(FIND row_WORDS ${row_DEFAULT} at)
    if(at GREATER 0 AND NOT row_DEFAULT IN_LIST row_NAMES)
      math(EXPR at "${at} - 1")
      list(GET row_WORDS ${at} default)
    endif()
  endif()
  if(row_UNIT STREQUAL pc)
    list(JOIN row_RANGE " to " range)
    string(APPEND help " (${range}, default ${default})")
  elseif(NOT row_TOGGLE AND count LESS 6 AND NOT default MATCHES "^(0|auto)$")
    string(APPEND help " (default ${default})")
  endif()
  set(value "${value}" PARENT_SCOPE)
  set(help "${help}" PARENT_SCOPE)
endfunction()

include(${CMAKE_CURRENT_LIST_DIR}/parameters.cmake)
