#ifndef VW_IO_EXIF_H
#define VW_IO_EXIF_H

#include <voxweld/core.h>

/* Whether a JPEG's segment is EXIF data that gives another orientation than the stored one. */
bool vw_exif_asks_for_turn(const uint8_t *segment, size_t size);

#endif
