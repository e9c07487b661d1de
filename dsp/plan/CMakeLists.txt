target_sources(binfold_dsp PRIVATE bursts.c costs.c dimensions.c feed.c live.c noise.c offline.c plan.c rungs.c runs.c timetable.c)
