if(NOT TARGET binfold_lv2)
  return()
endif()
pkg_check_modules(LILV REQUIRED IMPORTED_TARGET GLOBAL lilv-0)
pkg_check_modules(SNDFILE REQUIRED IMPORTED_TARGET sndfile)

# The editor's tests use it too.
add_library(binfold_lv2_host STATIC fixtures.c host.c)
target_link_libraries(binfold_lv2_host
  PUBLIC binfold_realtime_guard binfold_protocol binfold_picture_data binfold_testing
    PkgConfig::LILV
  PRIVATE PkgConfig::SNDFILE)
add_dependencies(binfold_lv2_host binfold_lv2)

binfold_add_suite(lv2
  SOURCES audio.c command.c files.c head.c levels.c main.c messages.c moving.c ports.c projects.c
    state.c threads.c
  LIBRARIES binfold_lv2_host)
add_dependencies(test_lv2 binfold)
binfold_add_pytest(lv2_tools test_tools.py)
binfold_add_pytest(lv2_ardour test_ardour.py ENVIRONMENT "PYTEST_ADDOPTS=-k 'not opencl'")
# A device is planned for by what it measured when it started, so no other test may starve it then.
binfold_add_pytest(lv2_ardour_device test_ardour.py ENVIRONMENT "PYTEST_ADDOPTS=-k opencl")
set_tests_properties(lv2_ardour_device PROPERTIES RUN_SERIAL true)
binfold_add_pytest(lv2_jalv test_jalv.py ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/jack)
set_tests_properties(lv2_jalv PROPERTIES RESOURCE_LOCK jackd)

# A sanitizer mostly watches PoCL start.
if(TARGET binfold-opencl)
  binfold_add_suite(lv2_device SLOW SOURCES device.c LIBRARIES binfold_lv2_host)
  add_dependencies(test_lv2_device binfold-opencl)
endif()

# The longest tests start first, so that none is left to run alone at the end.
set_tests_properties(lv2 lv2_ardour PROPERTIES COST 100)
