foreach(name analysis bands commands equalizer presets room shaping)
  binfold_add_suite(design_${name} SOURCES test_${name}.c measure.c)
endforeach()
