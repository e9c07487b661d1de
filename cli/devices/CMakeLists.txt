target_sources(binfold PRIVATE devices.c)
add_dependencies(binfold binfold-opencl)
