target_sources(binfold_cli PRIVATE compare.c)
target_sources(binfold PRIVATE command.c)
