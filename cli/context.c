#include "context.h"

#include "commands.h"
#include "console.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    ANSWER_SIZE = 128
};

/* The CPU goes last, so that a GPU's number in the menu is its index. */
static const vw_device_info *menu_entry(const vw_device_list *list, long number)
{
    const int count = vw_device_list_count(list);
    return number >= 0 && number < count ? vw_device_list_get(list, (int)(number + 1) % count)
                                         : NULL;
}

/* One word of a line, which may be empty. False at the end of the input. */
static bool read_answer(char answer[ANSWER_SIZE])
{
    char *line = NULL;
    size_t size = 0;
    const bool answered = getline(&line, &size, stdin) >= 0;
    if (answered) {
        const char *word = line + strspn(line, " \t");
        snprintf(answer, ANSWER_SIZE, "%.*s", (int)strcspn(word, " \t\r\n"), word);
    }
    free(line);
    return answered;
}

static bool choose_from(const vw_device_list *list, char name[ANSWER_SIZE])
{
    const vw_device_info *device;
    for (int number = 0; (device = menu_entry(list, number)); number++)
        fprintf(stderr, "%3d  %-8s %s\n", number, device->name, device->description);
    for (;;) {
        fputs("Which device? A number or a name [auto]: ", stderr);
        if (!read_answer(name))
            return false;
        char *end;
        device = menu_entry(list, strtol(name, &end, 10));
        if (!*name || (!*end && device))
            snprintf(name, ANSWER_SIZE, "%s", *name ? device->name : "auto");
        if (vw_is_device_name(name))
            return true;
        fprintf(stderr, "'%s' is not in the list.\n", name);
    }
}

static bool ask(char name[ANSWER_SIZE])
{
    if (!isatty(STDIN_FILENO) || !isatty(STDERR_FILENO)) {
        cli_say("voxweld: note: there is no terminal to ask on, so the device is auto");
        snprintf(name, ANSWER_SIZE, "auto");
        return true;
    }
    vw_device_list *list;
    if (!cli_check(vw_device_list_create(VW_LIST_ALL, 0, &list)))
        return false;
    const bool chosen = choose_from(list, name);
    vw_device_list_destroy(&list);
    if (!chosen) {
        fputc('\n', stderr);
        cli_error("no device was chosen");
    }
    return chosen;
}

/* `name` holds the answer, if there is a question. */
static bool choose_device(vw_context_options *options, char name[ANSWER_SIZE])
{
    if (!options->device || strcmp(options->device, "ask") != 0)
        return true;
    options->device = name;
    return ask(name);
}

int cli_open_context(const vw_context_options *options, vw_context **context)
{
    vw_context_options chosen = *options;
    char name[ANSWER_SIZE];
    if (!choose_device(&chosen, name))
        return CLI_FAILED;
    return cli_exit_status(vw_context_open(&chosen, context));
}

int cli_open_viewer(const vw_viewer_options *options, const vw_context_options *context,
                    const char *alternative, vw_viewer **viewer)
{
    vw_context_options chosen = *context;
    char name[ANSWER_SIZE];
    *viewer = NULL;
    if (!choose_device(&chosen, name))
        return CLI_FAILED;
    vw_viewer_options full = *options;
    full.context_options = &chosen;
    const vw_status status = vw_viewer_open(&full, viewer);
    if (status != VW_ERROR_UNAVAILABLE || full.headless)
        return cli_exit_status(status);

    /* What still fails without a window is not the window's fault. */
    char cause[512];
    snprintf(cause, sizeof cause, "%s", vw_last_error());
    full.headless = true;
    if (!cli_check(vw_viewer_open(&full, viewer)))
        return CLI_FAILED;
    if (!alternative) {
        cli_say("voxweld: note: %s; going on without", cause);
        return CLI_DONE;
    }
    cli_error("%s; %s", cause, alternative);
    vw_viewer_close(viewer);
    return CLI_FAILED;
}
