target_sources(binfold_dsp PRIVATE bursts.c costs.c live.c noise.c plan.c
  runs.c stages.c timetable.c)
