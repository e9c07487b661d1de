// libsndfile keeps the reason why an open failed in a global. So every open, together with the
// question for that reason, is done under this one lock.
#pragma once

void bf_sndfile_lock(void);
void bf_sndfile_unlock(void);
