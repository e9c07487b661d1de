target_sources(binfold PRIVATE
  batch.c cache.c clashes.c command.c jobs.c names.c render.c)
