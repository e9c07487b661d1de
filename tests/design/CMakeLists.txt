add_library(design_measure STATIC measure.c shaped.c)
target_link_libraries(design_measure PUBLIC binfold_testing)

foreach(name analysis bands commands equalizer presets room shaping
        blend decay edits loudness reshaping)
  binfold_add_suite(design_${name} SOURCES test_${name}.c LIBRARIES design_measure)
  # Nothing here starts a thread, so ThreadSanitizer would only slow it.
  set_tests_properties(design_${name} PROPERTIES LABELS asan)
endforeach()
target_link_libraries(test_design_reshaping PRIVATE binfold_failing_memory)
