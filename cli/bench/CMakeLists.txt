target_sources(binfold PRIVATE command.c figures.c paced.c report.c trial.c)
