// The work in the background.
#pragma once

// One round for a Binfold, on a loading thread.
void bf_serve(void* context);
