foreach(name analysis bands commands equalizer room shaping)
  binfold_add_suite(design_${name} SOURCES test_${name}.c measure.c)
endforeach()
