// Fails one allocation, so that a test can fail each in turn. Link binfold_failing_memory.
#pragma once

// How many succeed before the one that fails; negative for all. It counts down.
extern long allocations_left;
