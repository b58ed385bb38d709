#include "io/fixtures.h"

#include "io/image.h"

#include <stdio.h>
#include <unistd.h>

static void write_flat(const char *path, vw_image_kind kind, int width, int height, uint16_t value)
{
    vw_image image = {0};
    assert_ok(vw_image_reserve(&image, kind, width, height));
    if (kind == VW_IMAGE_COLOR)
        memset(image.pixels.data, value, image.capacity);
    else
        for (int i = 0; i < width * height; i++)
            ((uint16_t *)image.pixels.data)[i] = value;
    write_text(path, "");
    remove(path); /* only its folder was wanted */
    assert_ok(vw_image_write(path, &image.pixels));
    vw_image_release(&image);
}

void write_flat_depth(const char *path, int width, int height, uint16_t value)
{
    write_flat(path, VW_IMAGE_DEPTH, width, height, value);
}

void write_flat_color(const char *path, int width, int height, uint8_t value)
{
    write_flat(path, VW_IMAGE_COLOR, width, height, value);
}

const char *file_with(const char *text)
{
    static test_path path;
    path = scratch_path("table.txt");
    write_text(path.text, text);
    return path.text;
}

const char *npy_with(int version, const char *header, const void *elements, size_t size)
{
    static test_path path;
    path = scratch_path("array.npy");
    char bytes[1024] = "\x93NUMPY";
    const size_t start = version == 1 ? 10 : 12;
    const size_t length = (size_t)snprintf(bytes + start, UINT8_MAX, "{%s}\n", header);
    bytes[6] = (char)version;
    bytes[8] = (char)length;
    assert_true(start + length + size <= sizeof bytes);
    memcpy(bytes + start + length, elements, size);
    write_file(path.text, bytes, start + length + size);
    return path.text;
}

static bool accepts(read_fn *read, const char *bytes, size_t size)
{
    const test_path path = scratch_path("damaged");
    remove(path.text); /* some file systems wait for the disk when a file is overwritten */
    write_file(path.text, bytes, size);
    if (read(path.text) == VW_OK)
        return true;
    assert_contains(vw_last_error(), path.text);
    return false;
}

int read_damaged_copies(const char *path, read_fn *read)
{
    static const char TELLING_BYTES[] = "\xff\x7f\x80 \t\n\",;#-.019e";
    size_t size;
    char *bytes = read_file(path, &size);
    assert_true(accepts(read, bytes, size));
    int accepted_cuts = 0;
    for (size_t length = 0; length < size; length++)
        accepted_cuts += accepts(read, bytes, length);

    uint64_t seed = size;
    for (int round = 0; round < 400; round++) {
        char *damaged = read_file(path, NULL);
        for (int i = 0; i <= round % 4; i++) {
            const int byte =
                round % 2 ? TELLING_BYTES[(int)random_uniform(&seed, 0, sizeof TELLING_BYTES)]
                          : (int)random_uniform(&seed, -128, 127);
            damaged[(size_t)random_uniform(&seed, 0, (double)size)] = (char)byte;
        }
        accepts(read, damaged, size);
        free(damaged);
    }
    free(bytes);
    return accepted_cuts;
}
