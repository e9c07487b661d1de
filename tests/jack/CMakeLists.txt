pkg_check_modules(JACK REQUIRED IMPORTED_TARGET jack)

add_executable(jack_probe probe.c)
target_link_libraries(jack_probe PRIVATE PkgConfig::JACK Threads::Threads m)
# Its two clients and its ring are ordered inside libjack, where ThreadSanitizer cannot see.
target_compile_options(jack_probe PRIVATE -fno-sanitize=all)
target_link_options(jack_probe PRIVATE -fno-sanitize=all)

add_executable(pw_listen listen.c ${PROJECT_SOURCE_DIR}/cli/desktop/graph.c
  ${PROJECT_SOURCE_DIR}/cli/desktop/wiring.c)
target_link_libraries(pw_listen PRIVATE binfold_dsp PkgConfig::PIPEWIRE)

# Libraries that tests preload into the client. The guard wraps what a sanitizer must wrap first.
set(preloaded hold rtkit witness)
if(NOT BINFOLD_SANITIZE)
  list(APPEND preloaded guard)
endif()
foreach(name ${preloaded})
  add_library(jack_${name} MODULE ${name}.c)
  target_include_directories(jack_${name} PRIVATE ${JACK_INCLUDE_DIRS})
  target_compile_options(jack_${name} PRIVATE -fno-sanitize=all)
  target_link_options(jack_${name} PRIVATE -fno-sanitize=all)
  set_target_properties(jack_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endforeach()
if(TARGET jack_guard)
  target_link_libraries(jack_guard PRIVATE binfold_realtime_guard)
endif()

binfold_add_pytest(jack_audio test_audio.py LABELS asan tsan)
binfold_add_pytest(jack_control test_control.py LABELS asan)
binfold_add_pytest(jack_ctl test_ctl.py LABELS asan)
binfold_add_pytest(jack_gain test_gain.py)
binfold_add_pytest(jack_loading test_loading.py LABELS tsan)
binfold_add_pytest(jack_set test_set.py LABELS tsan)
binfold_add_pytest(jack_protection test_protection.py)
binfold_add_pytest(jack_brutefir test_brutefir_config.py)
binfold_add_pytest(jack_camilla test_camilla_live.py)
binfold_add_pytest(jack_pipewire test_pipewire.py)
binfold_add_pytest(jack_desktop test_desktop.py)
binfold_add_pytest(jack_speakers test_speakers.py)
binfold_add_pytest(jack_device test_device.py)
set_property(TEST jack_protection jack_pipewire jack_desktop jack_speakers APPEND PROPERTY ENVIRONMENT
  LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp:print_suppressions=0
  TSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/races.supp)

# A client's socket is named after the client alone, so namesakes that start at one moment get each
# other's, even on different servers.
set_tests_properties(jack_audio jack_control jack_ctl jack_gain jack_loading jack_set
  jack_protection jack_brutefir jack_camilla jack_device PROPERTIES RESOURCE_LOCK jackd)
set_tests_properties(jack_desktop jack_speakers PROPERTIES COST 90)
