target_sources(binfold PRIVATE command.c jobs.c render.c)
