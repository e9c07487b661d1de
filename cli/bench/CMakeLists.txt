target_sources(binfold PRIVATE command.c figures.c report.c trial.c)
