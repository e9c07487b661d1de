add_executable(bench-vkfft vkfft.c)
target_link_libraries(bench-vkfft PRIVATE binfold_opencl)
