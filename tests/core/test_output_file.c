#include "support/test.h"

#include "core/output_file.h"

#include <voxweld/io.h>

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static void assert_holds(const char *path, const char *expected)
{
    char *text = read_file(path, NULL);
    assert_string_equal(text, expected);
    free(text);
}

static void the_earlier_file_stays_until_the_commit(void **state)
{
    (void)state;
    const test_path path = scratch_path("commit/file");
    write_text(path.text, "earlier");
    vw_output *output;
    assert_ok(vw_output_open(path.text, &output));
    vw_output_print(output, "abandoned");
    vw_output_discard(&output);
    assert_ok(vw_output_open(path.text, &output));
    vw_output_print(output, "%.1f", 2.5);
    assert_holds(path.text, "earlier");
    assert_ok(vw_output_commit(&output));
    assert_null(output);
    assert_holds(path.text, "2.5");
    assert_int_equal(count_entries(scratch_path("commit").text), 1);
}

/* A limit on file size stands in for a full disk. Small writes fail only when they are flushed. */
static void a_failed_write_is_reported_and_damages_nothing(void **state)
{
    (void)state;
    static const char BYTES[100000];
    const size_t sizes[] = {100, sizeof BYTES};
    const test_path path = scratch_path("full/file");
    write_text(path.text, "earlier");
    signal(SIGXFSZ, SIG_IGN);
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    for (int i = 0; i < 2; i++) {
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){50, before.rlim_max});
        const vw_status status = vw_file_write(path.text, BYTES, sizes[i]);
        setrlimit(RLIMIT_FSIZE, &before);
        assert_fails(status, VW_ERROR_FILE, path.text);
        assert_holds(path.text, "earlier");
        assert_int_equal(count_entries(scratch_path("full").text), 1);
    }
}

static void a_link_and_permissions_stay(void **state)
{
    (void)state;
    const test_path target = scratch_path("linked/target");
    const test_path link = scratch_path("link");
    write_text(target.text, "earlier");
    assert_int_equal(chmod(target.text, 0600), 0);
    assert_int_equal(symlink("linked/target", link.text), 0);
    assert_ok(vw_file_write(link.text, "later", 5));
    assert_holds(target.text, "later");
    struct stat status;
    assert_true(lstat(link.text, &status) == 0 && S_ISLNK(status.st_mode));
    assert_true(stat(target.text, &status) == 0 && (status.st_mode & 0777) == 0600);
}

static void a_pipe_is_written_and_not_replaced(void **state)
{
    (void)state;
    const test_path path = scratch_path("pipe");
    assert_int_equal(mkfifo(path.text, 0600), 0);
    const int reader = open(path.text, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    assert_ok(vw_file_write(path.text, "text", 5));
    char text[8] = "";
    assert_int_equal(read(reader, text, sizeof text), 5);
    assert_string_equal(text, "text");
    close(reader);
}

static void folders_are_made_or_refused_by_name(void **state)
{
    (void)state;
    const test_path deep = scratch_path("a/b//c/");
    assert_ok(vw_folder_prepare(deep.text));
    assert_ok(vw_folder_prepare(deep.text));
    assert_int_equal(count_entries(deep.text), 0);

    write_text(scratch_path("taken").text, "");
    assert_fails(vw_folder_prepare(scratch_path("taken/out").text), VW_ERROR_FILE,
                 "taken: a file has that name");
    assert_fails(vw_folder_prepare(""), VW_ERROR_ARGUMENT, "empty");
    assert_fails(vw_file_write(scratch_path("absent/file").text, "", 0), VW_ERROR_FILE, "absent");
    assert_fails(vw_file_write(scratch_path("a/b").text, "", 0), VW_ERROR_FILE, "a/b");
    assert_int_equal(count_entries(scratch_path("a").text), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_earlier_file_stays_until_the_commit),
        cmocka_unit_test(a_failed_write_is_reported_and_damages_nothing),
        cmocka_unit_test(a_link_and_permissions_stay),
        cmocka_unit_test(a_pipe_is_written_and_not_replaced),
        cmocka_unit_test(folders_are_made_or_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
