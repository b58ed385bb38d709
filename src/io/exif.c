/* EXIF data is laid out as TIFF: a byte order, the number 42, and the offset of a directory, which
 * is a count and that many entries. An entry is a tag, a type, a count and a value. */
#include "io/exif.h"

#include "core/elements.h"

#include <string.h>

enum {
    TIFF_HEADER_BYTES = 8,
    DIRECTORY_OFFSET_AT = 4,
    ENTRY_BYTES = 12,
    VALUE_AT = 8,
    ORIENTATION_TAG = 0x112,
    UPRIGHT = 1,
};

bool vw_exif_asks_for_turn(const uint8_t *segment, size_t size)
{
    static const char SIGNATURE[] = "Exif\0";
    if (size < sizeof SIGNATURE + TIFF_HEADER_BYTES ||
        memcmp(segment, SIGNATURE, sizeof SIGNATURE) != 0)
        return false;
    const uint8_t *tiff = segment + sizeof SIGNATURE;
    size -= sizeof SIGNATURE;
    const bool swapped = (tiff[0] == 'M') != VW_HOST_IS_BIG_ENDIAN;

    size_t at = (size_t)vw_load_element(VW_UINT32, tiff + DIRECTORY_OFFSET_AT, swapped);
    if (at > size - sizeof(uint16_t))
        return false;
    int entries = (int)vw_load_element(VW_UINT16, tiff + at, swapped);
    for (at += sizeof(uint16_t); entries > 0 && at + ENTRY_BYTES <= size; at += ENTRY_BYTES) {
        if (vw_load_element(VW_UINT16, tiff + at, swapped) == ORIENTATION_TAG)
            return vw_load_element(VW_UINT16, tiff + at + VALUE_AT, swapped) > UPRIGHT;
        entries--;
    }
    return false;
}
