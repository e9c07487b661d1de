pkg_check_modules(JACK REQUIRED IMPORTED_TARGET jack)
add_executable(jack_microphone microphone.c)
target_link_libraries(jack_microphone PRIVATE PkgConfig::JACK)

binfold_add_pytest(measure_files test_files.py)
binfold_add_pytest(measure_faults test_faults.py)
binfold_add_pytest(measure_correct test_correct.py)
binfold_add_pytest(measure_live test_live.py)
set_tests_properties(measure_live PROPERTIES RESOURCE_LOCK jackd)
