/* What the device writes is read back through OpenGL's own calls, and the reverse. */
#include "view/fixtures.h"
#include "view/sharing.h"

#include <dlfcn.h>

static uint8_t *random_bytes(size_t count)
{
    uint8_t *bytes = host_memory(count, 1);
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)random_int(1, 63); /* so that floats are finite and normal */
    for (size_t i = 1; i < count; i += 2)
        bytes[i] |= 8;
    return bytes;
}

static void assert_buffer_holds(unsigned buffer, const void *expected, size_t bytes)
{
    vw_glBindBuffer(GL_ARRAY_BUFFER, buffer);
    const void *held = vw_glMapBufferRange(GL_ARRAY_BUFFER, 0, (long)bytes, GL_MAP_READ_BIT);
    assert_non_null(held);
    assert_memory_equal(held, expected, bytes);
    vw_glUnmapBuffer(GL_ARRAY_BUFFER);
}

static void write_through(vw_shared *shared, const void *bytes, size_t size)
{
    vw_tensor mapped;
    assert_ok(vw_shared_map(&shared, 1, VW_ACCESS_WRITE, &mapped));
    assert_int_equal(mapped.device.type, vw_context_device(current_context()).type);
    assert_ok(vw_copy(current_context(), mapped.data, bytes, size));
    assert_ok(vw_shared_unmap(&shared, 1));
}

static void assert_device_reads(vw_shared *shared, vw_access access, const void *expected,
                                size_t size)
{
    vw_tensor mapped;
    assert_ok(vw_shared_map(&shared, 1, access, &mapped));
    void *read = host_memory(size, 1);
    assert_ok(vw_tensor_read(current_context(), &mapped, read, size));
    assert_memory_equal(read, expected, size);
    assert_ok(vw_shared_unmap(&shared, 1));
}

static unsigned name_of(const vw_shared *shared)
{
    unsigned name;
    assert_ok(vw_shared_use(shared, &name));
    return name;
}

static void buffers_carry_bytes_both_ways_through_resizes(void **state)
{
    (void)state;
    for (int copy = 0; copy < 2; copy++) {
        vw_sharing *sharing = open_sharing(copy);
        vw_shared *shared;
        assert_ok(
            vw_shared_create(sharing, VW_SHARED_VERTICES, VW_UINT8, 1, &(int64_t){0}, &shared));
        write_through(shared, "", 0);
        const unsigned name = name_of(shared);
        int64_t moved = 0;
        const int64_t sizes[] = {1, 4099, (16 << 20) + 5, 77};
        for (int i = 0; i < COUNT(sizes); i++) {
            uint8_t *bytes = host_memory(sizes[i], 1);
            for (int64_t at = 0; at < sizes[i]; at += 1 + at / 1000)
                bytes[at] = (uint8_t)random_int(0, 255);
            assert_ok(vw_shared_resize(shared, &sizes[i]));
            write_through(shared, bytes, sizes[i]);
            assert_int_equal(name_of(shared), name);
            assert_buffer_holds(name, bytes, sizes[i]);

            vw_glBufferSubData(GL_ARRAY_BUFFER, 0, 1, memset(bytes, 9 + i, 1));
            assert_device_reads(shared, VW_ACCESS_READ, bytes, sizes[i]);
            assert_device_reads(shared, VW_ACCESS_READ_WRITE, bytes, sizes[i]);
            assert_buffer_holds(name, bytes, sizes[i]);
            moved += 4 * sizes[i];
        }
        const vw_sharing_info *info = vw_sharing_get_info(sharing);
        assert_int_equal(info->bytes_copied, info->copy_reason ? moved : 0);
        vw_shared_destroy(&shared);
        assert_false(vw_glIsBuffer(name));
        vw_sharing_close(&sharing);
    }
}

static void textures_of_each_format_carry_pixels_both_ways(void **state)
{
    (void)state;
    const vw_dtype dtypes[] = {VW_UINT8, VW_UINT16, VW_FLOAT16, VW_FLOAT32};
    const unsigned types[] = {GL_UNSIGNED_BYTE, GL_UNSIGNED_SHORT, GL_HALF_FLOAT, GL_FLOAT};
    const unsigned layouts[] = {GL_RED, GL_RG, GL_RGB, GL_RGBA};
    for (int copy = 0; copy < 2; copy++) {
        vw_sharing *sharing = open_sharing(copy);
        vw_glPixelStorei(GL_PACK_ALIGNMENT, 1);
        vw_glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
        for (int i = 0; i < 16; i++) {
            begin_round("%s with %d channels", vw_dtype_name(dtypes[i / 4]), i % 4 + 1);
            const int64_t shape[] = {random_int(1, 20), random_int(1, 33), i % 4 + 1};
            const size_t size = shape[0] * shape[1] * shape[2] * vw_dtype_size(dtypes[i / 4]);
            vw_shared *texture;
            assert_ok(vw_shared_create(sharing, VW_SHARED_TEXTURE, dtypes[i / 4], 3,
                                       (int64_t[]){2, 2, shape[2]}, &texture));
            assert_ok(vw_shared_resize(texture, shape));
            const uint8_t *pixels = random_bytes(size);
            write_through(texture, pixels, size);
            uint8_t *held = host_memory(size, 1);
            vw_glBindTexture(GL_TEXTURE_2D, name_of(texture));
            vw_glGetTexImage(GL_TEXTURE_2D, 0, layouts[i % 4], types[i / 4], held);
            assert_memory_equal(held, pixels, size);

            pixels = random_bytes(size);
            vw_glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, (int)shape[1], (int)shape[0], layouts[i % 4],
                               types[i / 4], pixels);
            assert_device_reads(texture, VW_ACCESS_READ, pixels, size);
            vw_shared_destroy(&texture);
            end_round();
        }
        vw_sharing_close(&sharing);
    }
}

static void the_callers_context_and_objects_are_borrowed_and_left_as_they_were(void **state)
{
    (void)state;
    vw_headless own = {0};
    assert_ok(vw_headless_open(vw_context_device(current_context()), &own));
    unsigned buffers[2], textures[2];
    const uint8_t *first = random_bytes(96), *second = random_bytes(96);
    vw_glGenBuffers(2, buffers);
    vw_glGenTextures(2, textures);
    vw_glBindBuffer(GL_ARRAY_BUFFER, buffers[0]);
    vw_glBufferData(GL_ARRAY_BUFFER, 96, first, GL_DYNAMIC_DRAW);
    vw_glBindTexture(GL_TEXTURE_2D, textures[0]);
    vw_glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, 5, 3, 0, GL_RGB, GL_UNSIGNED_BYTE, NULL);
    vw_glBindTexture(GL_TEXTURE_2D, textures[1]);
    vw_glBindBuffer(GL_COPY_WRITE_BUFFER, buffers[1]);
    vw_glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffers[1]);
    vw_glPixelStorei(GL_UNPACK_ROW_LENGTH, 100);
    vw_glPixelStorei(GL_PACK_SKIP_ROWS, 7);

    vw_sharing *sharing;
    vw_sharing_options options = vw_sharing_defaults();
    options.context = current_context();
    assert_ok(vw_sharing_open(&options, &sharing));
    vw_shared *points, *image, *refused;
    assert_ok(vw_shared_register(sharing, VW_SHARED_VERTICES, buffers[0], VW_FLOAT32, 2,
                                 (int64_t[]){8, 3}, &points));
    assert_ok(vw_shared_register(sharing, VW_SHARED_TEXTURE, textures[0], VW_UINT8, 3,
                                 (int64_t[]){3, 5, 3}, &image));
    assert_refused(vw_shared_register(sharing, VW_SHARED_VERTICES, buffers[0], VW_FLOAT32, 2,
                                      (int64_t[]){9, 3}, &refused),
                   "has 96 bytes");
    assert_refused(vw_shared_register(sharing, VW_SHARED_TEXTURE, textures[0], VW_UINT8, 2,
                                      (int64_t[]){5, 3}, &refused),
                   "3 high and 5 wide");
    assert_refused(vw_shared_register(sharing, VW_SHARED_PIXELS, 999, VW_UINT8, 2,
                                      (int64_t[]){5, 3}, &refused),
                   "no buffer 999");
    assert_device_reads(points, VW_ACCESS_READ, first, 96);
    write_through(points, second, 96);
    assert_ok(vw_shared_resize(image, (int64_t[]){4, 7, 3}));
    write_through(image, first, 84);
    assert_device_reads(image, VW_ACCESS_READ_WRITE, first, 84);

    vw_sharing *other = open_sharing(false);
    vw_tensor mapped;
    assert_refused(vw_shared_map(&points, 1, VW_ACCESS_READ, &mapped), "not current");
    vw_sharing_close(&other);
    vw_shared_destroy(&points);
    vw_shared_destroy(&image);
    vw_sharing_close(&sharing);

    assert_int_equal(vw_opengl_integer(GL_TEXTURE_BINDING_2D), textures[1]);
    assert_int_equal(vw_opengl_integer(GL_COPY_WRITE_BUFFER_BINDING), buffers[1]);
    assert_int_equal(vw_opengl_integer(GL_PIXEL_UNPACK_BUFFER_BINDING), buffers[1]);
    assert_int_equal(vw_opengl_integer(GL_UNPACK_ROW_LENGTH), 100);
    assert_int_equal(vw_opengl_integer(GL_PACK_SKIP_ROWS), 7);
    assert_true(vw_glIsTexture(textures[0]));
    assert_buffer_holds(buffers[0], second, 96);
    assert_int_equal(vw_glGetError(), GL_NO_ERROR);
    vw_headless_close(&own);
    assert_refused(vw_sharing_open(&options, &sharing), "no OpenGL context is current");
}

static void only_the_registered_start_of_an_immutable_buffer_is_written(void **state)
{
    (void)state;
    for (int copy = 0; copy < 2; copy++) {
        vw_sharing *sharing = open_sharing(copy);
        void *(*look_up)(const char *) =
            dlsym(dlopen("libEGL.so.1", RTLD_LAZY), "eglGetProcAddress");
        void (*give_storage)(unsigned, long, const void *, unsigned) = look_up("glBufferStorage");
        unsigned buffers[2];
        vw_glGenBuffers(2, buffers);
        vw_glBindBuffer(GL_COPY_READ_BUFFER, buffers[0]);
        give_storage(GL_COPY_READ_BUFFER, 8, "old rest", 0);
        vw_shared *shared;
        assert_ok(vw_shared_register(sharing, VW_SHARED_VERTICES, buffers[0], VW_UINT8, 1,
                                     &(int64_t){3}, &shared));
        assert_device_reads(shared, VW_ACCESS_READ, "old", 3);
        write_through(shared, "new", 3);
        assert_int_equal(name_of(shared), buffers[0]);
        assert_refused(vw_shared_resize(shared, &(int64_t){4}), "cannot be resized");
        vw_shared_destroy(&shared);
        vw_glBindBuffer(GL_COPY_WRITE_BUFFER, buffers[1]);
        vw_glBufferData(GL_COPY_WRITE_BUFFER, 8, NULL, GL_DYNAMIC_DRAW);
        vw_glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0, 8);
        assert_buffer_holds(buffers[1], "new rest", 8);
        vw_sharing_close(&sharing);
    }
}

static void misuse_is_refused_and_changes_nothing(void **state)
{
    (void)state;
    vw_sharing *sharing = open_sharing(false);
    vw_shared *both[2], *refused;
    vw_tensor mapped[2];
    unsigned name;
    for (int i = 0; i < 2; i++)
        assert_ok(
            vw_shared_create(sharing, VW_SHARED_PIXELS, VW_UINT8, 2, (int64_t[]){4, 4}, &both[i]));
    assert_refused(vw_shared_unmap(both, 2), "object 0 is not mapped");
    assert_refused(vw_shared_map((vw_shared *[]){both[0], both[0]}, 2, VW_ACCESS_WRITE, mapped),
                   "the same");
    assert_refused(vw_shared_map(both, 2, 0, mapped), "not a vw_access");
    assert_refused(vw_shared_map(both, 0, VW_ACCESS_READ, mapped), "at least one");

    assert_ok(vw_shared_map(&both[1], 1, VW_ACCESS_WRITE, mapped));
    assert_refused(vw_shared_map(both, 2, VW_ACCESS_WRITE, mapped), "object 1 is mapped already");
    assert_ok(vw_shared_use(both[0], &name));
    assert_refused(vw_shared_use(both[1], &name), "while it is mapped");
    assert_refused(vw_shared_resize(both[1], (int64_t[]){2, 2}), "unmap it first");
    assert_refused(vw_shared_resize(both[0], (int64_t[]){2, -2}), "-2");
    assert_refused(
        vw_shared_create(sharing, VW_SHARED_TEXTURE, VW_INT32, 2, (int64_t[]){4, 4}, &refused),
        "not [4, 4] of int32");
    assert_refused(vw_shared_create(sharing, VW_SHARED_TEXTURE, VW_UINT8, 2,
                                    (int64_t[]){4, 1 << 20}, &refused),
                   "along a side");
    assert_null(refused);
    write_through(both[0], "sixteen letters.", 16);
    assert_buffer_holds(name_of(both[0]), "sixteen letters.", 16);
    vw_shared_destroy(&both[0]);
    vw_shared_destroy(&both[1]); /* while mapped */
    vw_sharing_close(&sharing);
}

static void copying_is_announced_once(void **state)
{
    (void)state;
    const char *log = capture_log();
    vw_sharing *sharing = open_sharing(true);
    vw_shared *shared;
    assert_ok(vw_shared_create(sharing, VW_SHARED_VERTICES, VW_UINT8, 1, &(int64_t){3}, &shared));
    write_through(shared, "one", 3);
    write_through(shared, "two", 3);
    assert_contains(log, on_gpu() ? "copying was asked for" : "the device is the CPU");
    assert_null(strstr(strstr(log, "copying to OpenGL") + 1, "copying to OpenGL"));
    vw_shared_destroy(&shared);
    vw_sharing_close(&sharing);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(buffers_carry_bytes_both_ways_through_resizes),
        fixture_test(textures_of_each_format_carry_pixels_both_ways),
        fixture_test(the_callers_context_and_objects_are_borrowed_and_left_as_they_were),
        fixture_test(only_the_registered_start_of_an_immutable_buffer_is_written),
        fixture_test(misuse_is_refused_and_changes_nothing),
        fixture_test(copying_is_announced_once),
    };
    return run_on_devices(tests);
}
