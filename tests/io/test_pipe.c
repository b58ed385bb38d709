/* Raw frames from a pipe. */
#include "support/test.h"

#include <voxweld/source.h>

#include <pthread.h>
#include <sys/ioctl.h>
#include <unistd.h>

typedef struct stream {
    int ends[2];
    vw_source *source;
} stream;

static vw_source_options raw_options(int width)
{
    vw_source_options options = vw_source_defaults();
    options.depth_width = width;
    options.depth_height = 1;
    memcpy(options.depth_intrinsics, (const double[4]){9, 9, 0.5 * width, 0.5}, sizeof(double[4]));
    return options;
}

static stream open_stream(const vw_source_options *options)
{
    stream made;
    assert_int_equal(pipe(made.ends), 0);
    assert_ok(vw_source_open_pipe(made.ends[0], options, &made.source));
    return made;
}

static void send_bytes(const stream *to, const void *bytes, size_t size)
{
    assert_int_equal(write(to->ends[1], bytes, size), size);
}

static void close_stream(stream *open)
{
    vw_source_close(&open->source);
    close(open->ends[0]);
    close(open->ends[1]);
}

static const vw_frame *next_frame(const stream *from)
{
    const vw_frame *frame;
    assert_ok(vw_source_next(from->source, &frame));
    if (!frame)
        fail_now("the stream has ended");
    return frame;
}

static void assert_ends(const stream *from)
{
    const vw_frame *frame;
    assert_ok(vw_source_next(from->source, &frame));
    assert_null(frame);
}

static void each_format_gives_the_same_frame(void **state)
{
    (void)state;
    /* A disparity of 759 is a metre, and 2047 is none. Packed, they are 01011110111 11111111111. */
    static const struct {
        vw_depth_format depth;
        vw_color_format color;
        const char *bytes;
        size_t size;
    } CASES[] = {
        {VW_DEPTH_UINT16, VW_COLOR_RGB, "\xe8\x03\0\0abcdef", 10},
        {VW_DEPTH_UINT16_BIG, VW_COLOR_BGR, "\x03\xe8\0\0cbafed", 10},
        {VW_DEPTH_FLOAT32, VW_COLOR_RGBA, "\0\0\x80\x3f\0\0\0\0abc-def-", 16},
        {VW_DEPTH_KINECT11, VW_COLOR_BGRA,
         "\xf7\x02\xff\x07"
         "cba-fed-",
         12},
        {VW_DEPTH_KINECT11_PACKED, VW_COLOR_GRAY,
         "\x5e\xff\xfc"
         "ad",
         5},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        vw_source_options options = raw_options(2);
        options.depth_format = CASES[i].depth;
        options.color_format = CASES[i].color;
        options.color_width = 2;
        options.color_height = 1;
        stream raw = open_stream(&options);
        const double scale = vw_source_get_info(raw.source)->depth_scale;
        for (int number = 0; number < 3; number++) {
            for (size_t at = 0; at < CASES[i].size; at++)
                send_bytes(&raw, CASES[i].bytes + at, 1);
            const vw_frame *frame = next_frame(&raw);
            assert_int_equal(frame->number, number);
            for (int x = 0; x < 2; x++)
                assert_near(frame->depth->dtype == VW_FLOAT32
                                ? ((const float *)frame->depth->data)[x] / scale
                                : ((const uint16_t *)frame->depth->data)[x] / scale,
                            1 - x, 0);
            assert_memory_equal(frame->color->data,
                                CASES[i].color == VW_COLOR_GRAY ? "aaaddd" : "abcdef", 6);
        }
        close_stream(&raw);
    }
}

static void a_range_is_picked_and_a_broken_frame_is_named(void **state)
{
    (void)state;
    vw_source_options options = raw_options(1);
    options.start = 1;
    options.step = 2;
    stream raw = open_stream(&options);
    send_bytes(&raw, "\0\0\1\0\2\0\3\0\4", 9);
    close(raw.ends[1]);
    raw.ends[1] = -1;
    assert_int_equal(*(const uint16_t *)next_frame(&raw)->depth->data, 1);
    assert_int_equal(*(const uint16_t *)next_frame(&raw)->depth->data, 3);
    const vw_frame *frame;
    assert_fails(vw_source_next(raw.source, &frame), VW_ERROR_FORMAT, "frame 4, after 1 of its 2");
    assert_ends(&raw);
    assert_fails(vw_source_seek(raw.source, 0), VW_ERROR_ARGUMENT, "cannot be read again");
    close_stream(&raw);
}

static void a_reader_that_is_behind_gets_the_newest_frame(void **state)
{
    (void)state;
    vw_source_options options = raw_options(1);
    options.drop_frames = true;
    stream raw = open_stream(&options);
    for (uint16_t number = 0; number < 100; number++)
        send_bytes(&raw, &number, sizeof number);
    send_bytes(&raw, "", 1); /* once this is read, the last whole frame has been handed over */
    for (int unread = 1; unread > 0; usleep(1000))
        assert_int_equal(ioctl(raw.ends[0], FIONREAD, &unread), 0);
    const vw_frame *frame = next_frame(&raw);
    assert_int_equal(frame->number, 99);
    assert_int_equal(*(const uint16_t *)frame->depth->data, 99);
    close_stream(&raw);
}

static void *interrupt_soon(void *source)
{
    usleep(20000);
    vw_source_interrupt(source);
    return NULL;
}

static void a_silent_pipe_can_be_interrupted_and_a_full_one_closed(void **state)
{
    (void)state;
    const vw_source_options options = raw_options(1);
    stream raw = open_stream(&options);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, interrupt_soon, raw.source), 0);
    assert_ends(&raw);
    pthread_join(thread, NULL);
    close_stream(&raw);

    raw = open_stream(&options);
    send_bytes(&raw, "many more frames than it can hold", 30);
    assert_int_equal(next_frame(&raw)->number, 0);
    close_stream(&raw);
}

static void what_a_pipe_cannot_do_is_refused(void **state)
{
    (void)state;
    vw_source *source;
    vw_source_options options = raw_options(0);
    assert_fails(vw_source_open_pipe(0, &options, &source), VW_ERROR_ARGUMENT, "--depth-size");
    options = raw_options(VW_MAX_IMAGE_SIDE + 1);
    assert_fails(vw_source_open_pipe(0, &options, &source), VW_ERROR_ARGUMENT, "16384");
    options = raw_options(2);
    options.stop = -1;
    assert_fails(vw_source_open_pipe(0, &options, &source), VW_ERROR_ARGUMENT, "no end");
    assert_null(source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_format_gives_the_same_frame),
        cmocka_unit_test(a_range_is_picked_and_a_broken_frame_is_named),
        cmocka_unit_test(a_reader_that_is_behind_gets_the_newest_frame),
        cmocka_unit_test(a_silent_pipe_can_be_interrupted_and_a_full_one_closed),
        cmocka_unit_test(what_a_pipe_cannot_do_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
