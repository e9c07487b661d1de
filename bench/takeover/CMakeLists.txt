add_executable(bench-takeover takeover.c)
target_link_libraries(bench-takeover PRIVATE binfold_workload)
add_dependencies(bench-takeover binfold-opencl)
