target_sources(binfold PRIVATE command.c figures.c paced.c)
