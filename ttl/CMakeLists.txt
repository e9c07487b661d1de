# Writes the bundle's Turtle from the templates here, the table in plugin/ports.cmake, and the
# comments at the top of presets/*.conf.

# Appends a template to the variable `text`, with the caller's variables filled in.
function(append_template text name)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name}.ttl.in)
  file(READ ${name}.ttl.in template)
  string(CONFIGURE "${template}" filled @ONLY)
  set(${text} "${${text}}${filled}" PARENT_SCOPE)
endfunction()

# Appends to PRESETS and MANIFEST if the preset has a "# Channels:" line with the variant's.
function(add_preset path variant)
  file(READ ${path} config)
  if(NOT config MATCHES "\n# Channels:[^\n]* ${inputs}x${outputs}[ \n]")
    return()
  endif()
  string(REGEX REPLACE "([\"\\])" "\\\\\\1" config "${config}")
  string(REGEX MATCH "^# ([^\n]+)\n# Title: ([^\n]+)" heading "${config}")
  set(description "${CMAKE_MATCH_1}")
  set(label "${CMAKE_MATCH_2}")
  cmake_path(GET path STEM preset)
  list(FIND numbered_presets ${preset} number)
  if(number LESS 0)
    message(FATAL_ERROR "give the preset ${preset} a number in plugin/ports.cmake")
  endif()

  append_template(PRESETS preset)
  string(APPEND MANIFEST "<urn:binfold:${variant}#${preset}> a pset:Preset ; "
    "lv2:appliesTo <urn:binfold:${variant}> ;\n"
    "    rdfs:label \"${label}\" ; rdfs:seeAlso <presets.ttl> .\n")
  set(PRESETS "${PRESETS}" PARENT_SCOPE)
  set(MANIFEST "${MANIFEST}" PARENT_SCOPE)
endfunction()

# Of two bundles a host takes the higher version, and appended ports must raise the minor one.
# To a host, an odd or zero minor version or an odd micro version marks a development build.
math(EXPR minor_version
  "2 * (100 * ${PROJECT_VERSION_MAJOR} + ${PROJECT_VERSION_MINOR} + ${port_revision})")
math(EXPR micro_version "2 * ${PROJECT_VERSION_PATCH}")

file(GLOB preset_paths CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/presets/*.conf)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${preset_paths})
get_pieces(TEXTS TEXT_ACCESS KEYS GROUPS)

foreach(variant ${variants})
  set(title ${title_${variant}})
  set(inputs ${channels_in_${variant}})
  set(outputs ${channels_out_${variant}})
  foreach(piece PORTS PRESET_PORTS PRESET_STATE)
    get_property(${piece} GLOBAL PROPERTY binfold_${piece}_${variant})
  endforeach()
  append_template(PLUGINS plugin)

  string(APPEND MANIFEST "<urn:binfold:${variant}> a lv2:Plugin ; "
    "lv2:binary <binfold.so> ; rdfs:seeAlso <binfold.ttl> .\n")
  if(TARGET binfold_ui)
    string(APPEND MANIFEST "<urn:binfold:${variant}> ui:ui <urn:binfold:editor> .\n")
    # Hosts tell an editor of every control port unasked.
    string(APPEND NOTIFICATIONS "\n<urn:binfold:editor> ui:portNotification [\n"
      "    ui:plugin <urn:binfold:${variant}> ; lv2:symbol \"notify\" ;\n"
      "    ui:notifyType atom:Object , <urn:binfold:Picture> , <urn:binfold:Facts> ,\n"
      "        <urn:binfold:Levels> ;\n"
      "    ui:protocol atom:eventTransfer\n] .\n")
  endif()
  foreach(path ${preset_paths})
    add_preset(${path} ${variant})
  endforeach()
endforeach()

if(TARGET binfold_ui)
  string(APPEND MANIFEST "<urn:binfold:editor> a ui:X11UI ; "
    "ui:binary <binfold_ui.so> ; rdfs:seeAlso <editor.ttl> .\n")
  configure_file(editor.ttl.in ${BINFOLD_BUNDLE_DIR}/editor.ttl @ONLY)
endif()
foreach(name manifest binfold presets)
  configure_file(${name}.ttl.in ${BINFOLD_BUNDLE_DIR}/${name}.ttl @ONLY)
endforeach()
