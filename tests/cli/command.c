#include "cli/command.h"

#include <fcntl.h>
#include <jansson.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_ARGUMENTS = 40
};

static pid_t spawn(const char *const *arguments, int in, int out, int err)
{
    char *argv[MAX_ARGUMENTS + 2] = {VOXWELD_COMMAND};
    for (int i = 0; arguments[i]; i++) {
        assert_true(i < MAX_ARGUMENTS);
        argv[i + 1] = (char *)arguments[i];
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (in >= 0)
        posix_spawn_file_actions_adddup2(&actions, in, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, err, STDERR_FILENO);
    pid_t child;
    assert_int_equal(posix_spawn(&child, argv[0], &actions, NULL, argv, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    return child;
}

/* Reads to the end, and keeps what fits. Closes `file`. */
static void drain(int file, char *text, size_t size)
{
    text[0] = '\0';
    char chunk[1024];
    for (ssize_t count; (count = read(file, chunk, sizeof chunk)) > 0;)
        snprintf(text + strlen(text), size - strlen(text), "%.*s", (int)count, chunk);
    close(file);
}

/* `err` is the end that we read, then the end that the program writes. */
static const outcome *run(int status, const char *const *arguments, const int err[2])
{
    static outcome result;
    const int out = open(scratch_path("stdout").text, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    assert_true(out >= 0);
    const pid_t child = spawn(arguments, isatty(err[1]) ? err[1] : -1, out, err[1]);
    close(err[1]);
    drain(err[0], result.err, sizeof result.err);
    int ending;
    assert_int_equal(waitpid(child, &ending, 0), child);
    lseek(out, 0, SEEK_SET);
    drain(out, result.out, sizeof result.out);
    if (!WIFEXITED(ending) || WEXITSTATUS(ending) != status)
        fail_now("expected exit status %d, and wait() gave %#x:\n%s", status, ending, result.err);
    /* A sanitizer exits with 1, as an ordinary failure does. */
    if (strstr(result.err, "Sanitizer") || strstr(result.err, "runtime error"))
        fail_now("%s", result.err);
    return &result;
}

const outcome *run_voxweld(int status, const char *const *arguments)
{
    int err[2];
    assert_int_equal(pipe2(err, O_CLOEXEC), 0);
    return run(status, arguments, err);
}

const outcome *run_voxweld_typing(int status, const char *keys, const char *const *arguments)
{
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (terminal < 0)
        skip();
    assert_true(grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    const int err[2] = {terminal, open(ptsname(terminal), O_RDWR | O_NOCTTY | O_CLOEXEC)};
    assert_true(err[1] >= 0);
    assert_int_equal(write(terminal, keys, strlen(keys)), strlen(keys));
    return run(status, arguments, err);
}

const outcome *run_voxweld_on_terminal(int status, const char *const *arguments)
{
    return run_voxweld_typing(status, "", arguments);
}

double reported(const char *folder, const char *key)
{
    return reported_in_list(folder, NULL, 0, key);
}

double reported_in_list(const char *folder, const char *list, size_t index, const char *key)
{
    test_path path;
    snprintf(path.text, sizeof path.text, "%s/report.json", folder);
    json_error_t error;
    json_t *report = json_load_file(path.text, 0, &error);
    const json_t *value =
        json_object_get(list ? json_array_get(json_object_get(report, list), index) : report, key);
    if (!value)
        fail_now("%s has no \"%s\" %s", path.text, key, error.text);
    const double number = json_is_boolean(value)  ? json_is_true(value)
                          : json_is_number(value) ? json_number_value(value)
                          : json_is_array(value)  ? (double)json_array_size(value)
                                                  : NAN;
    json_decref(report);
    return number;
}

int count_occurrences(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}
