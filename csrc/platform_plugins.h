/* The core's public interface. No function keeps global state, and the caller owns every array. */
#ifndef PLATFORM_PLUGINS_H
#define PLATFORM_PLUGINS_H

#include <stdint.h>

typedef enum { PP_OK, PP_NO_MEMORY } pp_status;

/* ---- Preparing experiments ---- */

#endif
