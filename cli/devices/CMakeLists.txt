target_sources(binfold PRIVATE devices.c)
