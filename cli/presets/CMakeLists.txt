target_sources(binfold PRIVATE command.c)
