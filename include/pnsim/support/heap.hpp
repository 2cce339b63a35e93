// Settings of glibc's malloc that make pnsim faster. They affect the whole process, so the library leaves it to the
// program to call them. With another C library they do nothing.
#pragma once

namespace pnsim {

/// Merges small blocks as they are freed. Loading a large model frees millions, and merging them later takes a sixth
/// of the time.
void tune_heap_for_large_models();

/// Keeps freed memory in the process. Otherwise each point of a sweep returns its memory to the system, and the next
/// point takes a tenth longer to get it back.
void tune_heap_for_sweeps();

}  // namespace pnsim
