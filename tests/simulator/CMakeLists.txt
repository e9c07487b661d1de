file(STRINGS /etc/OpenCL/vendors/pocl.icd pocl_library LIMIT_COUNT 1)
add_library(simulated_gpu MODULE commands.c model.c objects.c)
target_compile_definitions(simulated_gpu PRIVATE REAL_DRIVER="${pocl_library}")
target_link_libraries(simulated_gpu PRIVATE binfold_dsp ${CMAKE_DL_LIBS})
set(vendors ${CMAKE_CURRENT_BINARY_DIR}/vendors)
file(GENERATE OUTPUT ${vendors}/simulated.icd CONTENT "$<TARGET_FILE:simulated_gpu>\n")

binfold_add_suite(simulated_gpu SLOW SOURCES test_simulated_gpu.c
                  LIBRARIES remote_rig binfold_properties ENVIRONMENT OCL_ICD_VENDORS=${vendors})
add_dependencies(test_simulated_gpu binfold-opencl simulated_gpu)
