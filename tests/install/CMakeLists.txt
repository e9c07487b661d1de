binfold_add_pytest(manual test_manual.py)
binfold_add_pytest(install test_install.py
  ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/jack BINFOLD_CMAKE=${CMAKE_COMMAND})
set_tests_properties(install PROPERTIES RESOURCE_LOCK jackd)
