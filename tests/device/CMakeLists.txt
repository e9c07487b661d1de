add_library(remote_control STATIC control.c)
add_library(remote_rig STATIC choosing.c rig.c)
target_link_libraries(remote_rig PUBLIC remote_control binfold_testing)

# The helper with no driver behind it. Tests that lie beside it find it before the real one.
set(beside_stand_in RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/stand-in)
add_executable(stand_in_helper stand_in.c)
target_link_libraries(stand_in_helper PRIVATE binfold_helper binfold_fake_executor remote_control)
set_target_properties(stand_in_helper PROPERTIES OUTPUT_NAME binfold-opencl ${beside_stand_in})
add_library(remote_fixed_crossing OBJECT fixed_crossing.c)
target_link_libraries(remote_fixed_crossing PRIVATE binfold_dsp)
target_link_options(remote_fixed_crossing INTERFACE LINKER:--wrap=bf_helper_open)

binfold_add_suite(remote_helper SOURCES test_helper.c
                  LIBRARIES remote_rig binfold_properties binfold_realtime_guard)
# This suite has a supervisor of its own, whose clock it can put forward.
add_library(remote_supervisor OBJECT ${PROJECT_SOURCE_DIR}/dsp/device/supervisor.c)
target_link_libraries(remote_supervisor PRIVATE binfold_dsp)
target_compile_definitions(remote_supervisor PRIVATE bf_now=supervisor_now)
binfold_add_suite(remote_backend SOURCES test_backend.c LIBRARIES remote_supervisor remote_rig)
binfold_add_suite(remote_scale SOURCES test_scale.c LIBRARIES remote_rig)
binfold_add_suite(remote_kill SOURCES test_kill.c LIBRARIES remote_rig binfold_properties)
target_compile_definitions(test_remote_kill PRIVATE DEFAULT_ROUNDS=$<IF:${is_sanitized},10,100>)
foreach(test remote_helper remote_backend remote_scale remote_kill)
  set_target_properties(test_${test} PROPERTIES ${beside_stand_in})
  target_link_libraries(test_${test} PRIVATE remote_fixed_crossing)
  add_dependencies(test_${test} stand_in_helper)
  # A helper is killed in the end, so a race in it would never reach an exit status.
  set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT TSAN_OPTIONS=halt_on_error=1)
endforeach()

# The rest runs on PoCL, which takes a good part of a second to start in each helper.
binfold_add_suite(remote_kill_opencl SLOW SOURCES test_kill.c
                  LIBRARIES remote_rig binfold_properties)
target_compile_definitions(test_remote_kill_opencl PRIVATE DEFAULT_ROUNDS=10)
add_dependencies(test_remote_kill_opencl binfold-opencl)

file(STRINGS /etc/OpenCL/vendors/pocl.icd pocl_library LIMIT_COUNT 1)
add_library(faulty_driver MODULE faulty_driver.c)
target_compile_definitions(faulty_driver PRIVATE REAL_DRIVER="${pocl_library}")
target_link_libraries(faulty_driver PRIVATE remote_control Threads::Threads ${CMAKE_DL_LIBS})
set(vendors ${CMAKE_CURRENT_BINARY_DIR}/vendors)
file(GENERATE OUTPUT ${vendors}/faulty.icd CONTENT "$<TARGET_FILE:faulty_driver>\n")

binfold_add_suite(remote_driver SLOW SOURCES test_driver.c LIBRARIES remote_rig
                  ENVIRONMENT OCL_ICD_VENDORS=${vendors})
add_dependencies(test_remote_driver binfold-opencl faulty_driver)
binfold_add_pytest(remote_commands test_commands.py)
