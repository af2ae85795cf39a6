#include "auto_test.h"

enum {
    DOOR_OPERATIONS = 10,      // related
    DOOR_WINDOW_MS = 20000,    // related
    RESTART_WINDOW_MS = 10000, // related
    ROUNDS = 3,                // related
    CLUTCH_CYCLES = 5,         // related
    CLUTCH_CYCLE_MS = 2000,    // assumed
    FAN_MS = 10000,            // related
    CLUTCH_MS = CLUTCH_CYCLES * CLUTCH_CYCLE_MS,
    ROUND_MS = CLUTCH_MS + FAN_MS,
};

static void enter(struct auto_test *test, int phase, uint64_t now_ms) {
    *test = (struct auto_test){.phase = phase, .phase_began_ms = now_ms};
}

// An operation counts from its first edge, whichever way the door stood to begin with.
static int count_door_operations(struct auto_test *test, const struct inputs *in) {
    bool is_known = !in->bcm_lost;
    if (is_known && test->door_was_known && in->door_open != test->door_was_open) test->door_edges++;
    test->door_was_known = is_known;
    test->door_was_open = in->door_open;
    return (test->door_edges + 1) / 2;
}

static void exercise(uint64_t in_round_ms, struct outputs *out) {
    if (in_round_ms < CLUTCH_MS) {
        out->ac_relay = in_round_ms % CLUTCH_CYCLE_MS < CLUTCH_CYCLE_MS / 2;
    } else {
        out->ac_relay = false;
        out->fan_pct = 100;
    }
}

void auto_test_step(struct auto_test *test, uint64_t now_ms, const struct inputs *in, bool key_on,
                    struct outputs *out) {
    bool on = is_on(in->ignition);
    uint64_t elapsed_ms = now_ms - test->phase_began_ms;
    switch (test->phase) {
    case TEST_IDLE:
        if (key_on) enter(test, TEST_COUNTING, now_ms);
        break;
    case TEST_COUNTING:
        if (!on || elapsed_ms > DOOR_WINDOW_MS) enter(test, TEST_IDLE, now_ms);
        else if (count_door_operations(test, in) >= DOOR_OPERATIONS) enter(test, TEST_AWAITING_OFF, now_ms);
        break;
    case TEST_AWAITING_OFF:
        if (!on) enter(test, TEST_AWAITING_ON, now_ms);
        break;
    case TEST_AWAITING_ON:
        if (on) enter(test, elapsed_ms <= RESTART_WINDOW_MS ? TEST_RUNNING : TEST_COUNTING, now_ms);
        break;
    case TEST_RUNNING:
        if (!on || elapsed_ms >= ROUNDS * ROUND_MS) enter(test, TEST_IDLE, now_ms);
        break;
    }
    if (test->phase == TEST_RUNNING) exercise((now_ms - test->phase_began_ms) % ROUND_MS, out);
}
