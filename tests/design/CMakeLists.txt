foreach(name analysis bands commands equalizer presets room shaping)
  binfold_add_suite(design_${name} SOURCES test_${name}.c measure.c)
  # Nothing here starts a thread, so ThreadSanitizer would only slow it.
  set_tests_properties(design_${name} PROPERTIES LABELS asan)
endforeach()
