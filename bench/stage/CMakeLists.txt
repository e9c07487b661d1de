add_executable(bench-stage stage.c)
target_link_libraries(bench-stage PRIVATE binfold_workload)
