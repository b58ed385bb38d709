#include "signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <time.h>

/* `timeout` and some shells deliver one request twice. */
static const int64_t SAME_REQUEST_MILLISECONDS = 500;

static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};
enum {
    SIGNAL_COUNT = sizeof SIGNALS / sizeof *SIGNALS
};

static struct sigaction earlier[SIGNAL_COUNT];
static vw_source *_Atomic waited_for; /* null while no signal is caught */
static _Atomic int64_t first_request; /* milliseconds, or zero */

static void on_signal(int number)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    const int64_t now = 1 + 1000 * (int64_t)time.tv_sec + time.tv_nsec / 1000000;
    int64_t first = 0;
    if (atomic_compare_exchange_strong(&first_request, &first, now)) {
        vw_source_interrupt(waited_for);
    } else if (now - first > SAME_REQUEST_MILLISECONDS) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

void cli_catch_signals(vw_source *source)
{
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    if (atomic_exchange(&waited_for, source))
        return;
    for (int i = 0; i < SIGNAL_COUNT; i++) {
        sigaction(SIGNALS[i], NULL, &earlier[i]);
        if (SIGNALS[i] != SIGHUP || earlier[i].sa_handler != SIG_IGN) /* as nohup leaves it */
            sigaction(SIGNALS[i], &action, NULL);
    }
}

void cli_release_signals(void)
{
    if (!atomic_exchange(&waited_for, NULL))
        return;
    for (int i = 0; i < SIGNAL_COUNT; i++)
        sigaction(SIGNALS[i], &earlier[i], NULL);
}

bool cli_was_interrupted(void)
{
    return first_request != 0;
}
