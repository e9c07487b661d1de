target_sources(binfold_dsp PRIVATE bursts.c costs.c feed.c live.c noise.c offline.c plan.c rungs.c
  runs.c stages.c timetable.c)
