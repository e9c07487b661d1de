if(TARGET binfold_picture)
  binfold_add_suite(pictures SOURCES pictures.c pixels.c LIBRARIES binfold_picture)
endif()

if(TARGET binfold_ui AND TARGET binfold_lv2_host)
  pkg_check_modules(XTEST REQUIRED IMPORTED_TARGET xtst)
  binfold_add_suite(editor
    SOURCES choices.c controls.c edits.c files.c life.c pixels.c rig.c server.c view.c
      addresses.c places.c
    LIBRARIES binfold_editor binfold_lv2_host PkgConfig::XTEST)
  add_dependencies(test_editor binfold_ui binfold_lv2)
  set_tests_properties(editor PROPERTIES COST 100) # among the longest, which start first
  binfold_add_suite(walk SLOW SOURCES test_walk.c LIBRARIES binfold_editor binfold_lv2_host)
  add_dependencies(test_walk binfold_lv2)
  binfold_add_pytest(editor_module test_module.py)
endif()
