/* library_thread.h: libpg_query's state for one thread. */
#pragma once

/* Call it before any use of the library. The state is freed when the thread ends. */
void library_thread_prepare(void);
