target_sources(binfold PRIVATE
  album.c batch.c cache.c clashes.c command.c finished.c jobs.c names.c render.c survey.c)
