target_sources(binfold PRIVATE
  batch.c cache.c clashes.c command.c jobs.c lines.c names.c registry.c render.c report.c)
