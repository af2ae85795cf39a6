// DIA-5: a sequence of door switch and key starts a test of the clutch and the fan.
#pragma once

#include "signals.h"

struct auto_test {
    enum { TEST_IDLE, TEST_COUNTING, TEST_AWAITING_OFF, TEST_AWAITING_ON, TEST_RUNNING } phase;
    uint64_t phase_began_ms;
    int door_edges;
    bool door_was_known;
    bool door_was_open;
};

// While the test runs, it overrides `out`. `key_on` says that the ignition has just come on.
void auto_test_step(struct auto_test *test, uint64_t now_ms, const struct inputs *in, bool key_on,
                    struct outputs *out);
