if(NOT TARGET binfold-sofa)
  return()
endif()

set(path PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli:${PROJECT_SOURCE_DIR}/tests/jack:${PROJECT_SOURCE_DIR}/tests/lv2)
binfold_add_pytest(spatial_sets test_sets.py LABELS asan ENVIRONMENT ${path})
binfold_add_pytest(spatial_ambisonics test_ambisonics.py ENVIRONMENT ${path})
binfold_add_pytest(spatial_bad_input test_bad_input.py ENVIRONMENT ${path})
